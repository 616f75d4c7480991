/*
 * Writes the stream of a made-up fleet, in which each host records for a minute of every hour.
 * usage: make-fleet HOSTS SAMPLES FIRST-HOUR LAST-HOUR [calm]
 *
 * Hour 0 is 2025-03-03T00:00Z, and the story lasts a week. A host takes about SAMPLES samples in a
 * minute at noon, and half as many at midnight.
 *
 * - The fleet grows from 60% of HOSTS to all. Host 0 and the last tenth run `db`, the others `web`.
 * - At hour 48, `web` goes from build 1111... to 2222..., which changes nothing.
 * - Hosts 1, 5, 9... go on to build 3333..., one in six each hour from hour 110 (March 7, 14:00).
 *   There parse_header takes 8% of the time, and not 2%, unless the story is `calm`.
 */
#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/stream/writer.h"
#include "lib/model/stack.h"

#define WEEK 168
#define HOUR (3600 * NSEC_PER_SEC)
#define START (1740960000 * NSEC_PER_SEC)
#define PERIOD 10000000
#define PATHS 2048 /* a binary tree of calls; path n is called by path n / 2 */
#define FUNCTIONS 500
#define PLANTED_CALLER 100

struct process {
	const char *program;
	int build;
	struct thread *thread;
	struct object *object;
	stack_id stacks[PATHS]; /* path 0 is the planted function's */
};

static struct model model;
static struct stream_writer *writer;
static long hosts, samples;
static bool is_calm;
static uint64_t seed;

/* From 0 up to 1. */
static double draw(void)
{
	return ldexp((double)(hash_mix(hash_mix(0, ++seed), 1) >> 11), -53);
}

static void put(struct record record)
{
	model_apply(&model, &record);
	stream_write(writer, &record);
}

static int build_at(long host, long hour)
{
	if (host == 0 || host >= hosts - hosts / 10)
		return 4;
	return hour < 48 ? 1 : host % 4 == 1 && hour >= 110 + host / 4 % 6 ? 3 : 2;
}

static struct event *start_host(long host, const char *service)
{
	struct machine *machine = model_add_machine(&model);
	struct event *event = model_add_event(&model, machine);
	uint8_t attr[PERF_ATTR_SIZE_VER0] = { PERF_TYPE_SOFTWARE, [4] = PERF_ATTR_SIZE_VER0 };

	machine->hostname = xasprintf("host%03ld", host);
	machine->wall_time = START;
	labels_set(&machine->labels, bytes_of_string("service"), bytes_of_string(service));
	labels_set(&machine->labels, bytes_of_string("zone"), bytes_of(host % 2 ? "b" : "a", 1));
	event_set_name(event, bytes_of_string("cpu-clock"));
	event_set_attr(event, bytes_of(attr, sizeof(attr)));
	put((struct record){ .type = RECORD_EVENT, .machine = machine, .event = event });
	return event;
}

static void start_process(struct process *process, struct machine *machine, int build)
{
	struct object_identity identity = { machine, OBJECT_FILE, bytes_of_string(process->program),
					    .build_id.size = 20 };

	memset(identity.build_id.data, build * 0x11, identity.build_id.size);
	*process = (struct process){ process->program, build,
				     model_intern_thread(&model, machine, 100 + build, 100 + build),
				     model_intern_object(&model, &identity) };
	put((struct record){ .type = RECORD_COMM,
			     .machine = machine,
			     .comm = { process->thread, identity.path } });
	put((struct record){ .type = RECORD_MMAP,
			     .machine = machine,
			     .misc = MODE_USER,
			     .mmap = { process->thread, process->object, 0x1000, 0x1000,
				       .prot = PROT_EXEC, .is_mmap2 = true } });
}

static stack_id stack_of(struct process *process, size_t path)
{
	if (process->stacks[path])
		return process->stacks[path];

	stack_id caller = path == 1 ? 0 : stack_of(process, path ? path / 2 : PLANTED_CALLER);
	uint64_t offset = path < 2 ? path : 2 + path % FUNCTIONS;
	location_id location =
		model_intern_location(&model, (struct location_key){ offset, process->object->id });

	if (!model_location(&model, location)->names.level) {
		AUTO_FREE char *name = path < 2 ? xstrdup(path ? "main" : "parse_header") :
						  xasprintf("%s::step_%zu", process->program,
							    path % FUNCTIONS);
		struct function function = { .name = model_intern_string(&model,
									 bytes_of_string(name)) };

		model_location(&model, location)->names = (struct names){
			.function = model_intern_function(&model, function), .level = NAMES_FULL
		};
	}

	struct frame frame = { 0x1000 + offset, location, MODE_USER };

	process->stacks[path] = model_intern_stack(&model, caller,
						   model_intern_frame(&model, frame));
	return process->stacks[path];
}

static void put_minute(struct process *process, struct event *event, long hour)
{
	long count = lround((double)samples * (0.75 - 0.25 * cos(M_PI * (double)hour / 12)));
	double planted = process->build == 4 ? 0 : process->build == 3 && !is_calm ? 0.08 : 0.02;
	struct record record = { .type = RECORD_SAMPLE,
				 .has_time = true,
				 .machine = event->machine,
				 .thread = process->thread,
				 .event = event,
				 .sample = { BIT(SAMPLE_IP) | BIT(SAMPLE_STACK) |
						     BIT(SAMPLE_PERIOD),
					     .stack_end = STACK_END_ROOT, .period = PERIOD } };

	for (long i = 0; i < count; i++) {
		size_t path = draw() < planted ? 0 : (size_t)(8 * pow(PATHS / 8.0, draw()));

		record.time = (uint64_t)hour * HOUR + (uint64_t)i * (HOUR / 60 / (uint64_t)count);
		record.sample.stack = stack_of(process, path);
		record.sample.ip = model_stack(&model, record.sample.stack)->frame;
		put(record);
	}
}

static void put_host(long host, long first, long last)
{
	struct process process = { build_at(host, 0) == 4 ? "db" : "web" };
	struct event *event = NULL;

	for (long hour = first; hour <= last; hour++) {
		if (10 * WEEK * host >= hosts * (6 * WEEK + 5 * hour))
			continue;
		if (!event)
			event = start_host(host, process.program);
		if (process.build != build_at(host, hour))
			start_process(&process, event->machine, build_at(host, hour));
		seed = (uint64_t)(host * WEEK + hour) << 32;
		put_minute(&process, event, hour);
	}
	if (event)
		put((struct record){ .type = RECORD_SEGMENT });
}

int main(int argc, char **argv)
{
	static struct sink sink;

	if (argc < 5) {
		fputs("usage: make-fleet HOSTS SAMPLES FIRST-HOUR LAST-HOUR [calm]\n", stderr);
		return EXIT_FAILURE;
	}
	hosts = strtol(argv[1], NULL, 10);
	samples = strtol(argv[2], NULL, 10);
	is_calm = argc > 5;
	model_init(&model);
	sink_init(&sink, STDOUT_FILENO);
	writer = stream_writer_create(&model, &sink);
	for (long host = 0; host < hosts; host++)
		put_host(host, strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
	stream_write(writer, &(struct record){ .type = RECORD_END });
	return sink_finish(&sink) ? EXIT_FAILURE : EXIT_SUCCESS;
}
