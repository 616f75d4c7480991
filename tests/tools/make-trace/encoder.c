/* Plays the kernel and perf: schedules a run, and collects what the tracers write. */
#include "tests/tools/make-trace/encoder.h"

#include <inttypes.h>
#include <sys/mman.h>

#define PID 100
#define SWITCH_TICKS 1000
#define OVERFLOW_LOSES 50
#define CHUNK_SIZE KIB(64)
#define SNAPSHOT_STEP 3000

struct machine {
	const struct encoder *encoder;
	const struct choices *choices;
	struct file *file;
	struct buffer *branches, *instructions;
	struct tracer tracers[CPU_COUNT], *tracer;
	struct buffer written[CPU_COUNT];
	size_t saved[CPU_COUNT]; /* how much of it is in the file */
	unsigned int seed;
	uint64_t executed;
	uint64_t fell_through; /* the last instruction, if it did not branch */
};

void tracer_push_return(struct tracer *tracer, uint64_t address)
{
	if (tracer->return_count == RETURNS_MAX)
		memmove(tracer->returns, tracer->returns + 1,
			--tracer->return_count * sizeof(address));
	tracer->returns[tracer->return_count++] = address;
}

static struct stamp stamp_of(const struct machine *machine)
{
	return (struct stamp){ PID, machine->tracer->tid, machine->tracer->cpu,
			       machine->tracer->now };
}

static uint64_t pair(int32_t low, int32_t high)
{
	return (uint32_t)low | (uint64_t)high << 32;
}

static void describe_process(struct machine *machine, const struct run *run)
{
	struct stamp stamp = stamp_of(machine);
	AUTO_BUFFER struct buffer body = {};

	FILE_ADD_WORDS(machine->file, PERF_RECORD_COMM, stamp, pair(PID, PID),
		       load_le64("traced\0"));
	FILE_ADD_WORDS(machine->file, PERF_RECORD_FORK, stamp, pair(PID, PID), pair(PID + 1, PID),
		       stamp.time);
	vector_for_each(region, &run->regions) {
		uint64_t words[] = { pair(PID, PID),
				     region->start,
				     region->end - region->start,
				     region->offset,
				     0,
				     0,
				     0,
				     pair(PROT_READ | PROT_EXEC, MAP_PRIVATE) };

		body.size = 0;
		buffer_put(&body, words, sizeof(words));
		buffer_put(&body, region->path, strlen(region->path) + 1);
		file_add_record(machine->file, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER,
				buffer_view(&body), stamp);
	}
}

static void tell_branch(struct machine *machine, uint64_t from, uint64_t to)
{
	machine->fell_through = 0;
	if (machine->branches)
		buffer_printf(machine->branches, "%d %" PRIx64 " %" PRIx64 "\n",
			      machine->tracer->tid, from, to);
}

static void enter(struct machine *machine, uint64_t address)
{
	machine->encoder->enter(machine->tracer, address);
	tell_branch(machine, 0, address);
}

static void switch_in(struct machine *machine, int32_t tid)
{
	uint64_t now = machine->tracer->now + SWITCH_TICKS;

	machine->tracer = &machine->tracers[machine->choices->per_cpu ? !machine->tracer->cpu : 0];
	machine->tracer->now = now;
	machine->tracer->tid = tid;
	if (machine->choices->per_cpu)
		file_add_record(machine->file, PERF_RECORD_SWITCH, 0, (struct bytes){},
				stamp_of(machine));
	machine->tracer->now += SWITCH_TICKS;
	machine->encoder->start(machine->tracer);
}

/* Copies what a tracer has written since the last time. Snapshots reach back further. */
static void save_buffer(struct machine *machine, int32_t cpu)
{
	const struct choices *choices = machine->choices;
	struct buffer *written = &machine->written[cpu];
	struct stamp stamp = { PID, PID, choices->per_cpu ? cpu : -1, machine->tracer->now };
	size_t at = machine->saved[cpu], size = written->size - at;
	size_t step = choices->snapshots ? SNAPSHOT_STEP : size;

	for (size_t i = 0; choices->damage && i < size / 200; i++) {
		size_t place = at + (size_t)rand_r(&machine->seed) % size;

		written->data[place] = (uint8_t)rand_r(&machine->seed);
	}
	for (; at < written->size; at += step) {
		size_t start = at - min(at, choices->snapshots);

		file_add_aux(machine->file, start,
			     bytes_of(written->data + start, min(at + step, written->size) - start),
			     stamp);
	}
	machine->saved[cpu] = written->size;
}

static void switch_out(struct machine *machine, uint64_t flags)
{
	struct tracer *tracer = machine->tracer;
	struct buffer *written = &machine->written[tracer->cpu];

	flags |= machine->encoder->stop(tracer);
	tracer->now += SWITCH_TICKS;
	FILE_ADD_WORDS(machine->file, PERF_RECORD_AUX, stamp_of(machine), written->size,
		       tracer->out.size, flags);
	buffer_put_bytes(written, buffer_view(&tracer->out));
	tracer->out.size = tracer->last_sync = 0;
	if (written->size - machine->saved[tracer->cpu] >= CHUNK_SIZE &&
	    !machine->choices->snapshots)
		save_buffer(machine, tracer->cpu);
	if (machine->choices->per_cpu)
		file_add_record(machine->file, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT,
				(struct bytes){}, stamp_of(machine));
}

static bool is_due(const struct machine *machine, uint64_t period)
{
	return period && machine->executed % period == period - 1;
}

static void interrupt(struct machine *machine, uint64_t address)
{
	bool truncates = is_due(machine, machine->choices->truncate);

	machine->encoder->interrupt(machine->tracer, address);
	/* Arm's convention names the last instruction that ran, and Intel's the next. */
	tell_branch(machine,
		    machine->encoder == &encoder_etm && machine->fell_through ?
			    machine->fell_through :
			    address,
		    0);
	if (machine->choices->sampled) {
		machine->tracer->now += SWITCH_TICKS;
		file_add_sample(machine->file, address, stamp_of(machine));
	}
	if (machine->choices->per_cpu || truncates) {
		switch_out(machine, truncates ? PERF_AUX_FLAG_TRUNCATED : 0);
		switch_in(machine, machine->tracer->tid);
	}
	enter(machine, address);
}

static void play(struct machine *machine, const struct run *run)
{
	const struct executed *last = &vector_last(&run->all);
	bool must_overflow = false;

	enter(machine, run->all.items[0].address);
	for (const struct executed *at = run->all.items; at <= last; at++, machine->executed++) {
		uint64_t next = at->kind == SYSCALL ? 0 : at[1].address;

		/*
		 * ETM has nothing to say of a thread that is interrupted before its first
		 * instruction.
		 */
		bool has_run = at > run->all.items && at[-1].kind != SYSCALL;

		if ((has_run && is_due(machine, machine->choices->interrupt)) ||
		    is_due(machine, machine->choices->truncate))
			interrupt(machine, at->address);
		if (machine->instructions)
			buffer_printf(machine->instructions, "%" PRIx64 "\n", at->address);
		machine->tracer->now++;
		machine->encoder->execute(machine->tracer, at, next);
		machine->fell_through = at->address;
		if (at->kind != PLAIN &&
		    (at->kind != CONDITIONAL || next != at->address + at->size))
			tell_branch(machine, at->address, next);
		if (!next && at < last)
			enter(machine, at[1].address);

		/* A decoder can know of nothing after the last branch that has a packet. */
		must_overflow |= is_due(machine, machine->choices->overflow);
		if (must_overflow && at->kind == CONDITIONAL && last - at > OVERFLOW_LOSES) {
			at += OVERFLOW_LOSES - 1;
			machine->encoder->overflow(machine->tracer, at[1].address);
			tell_branch(machine, 0, at[1].address);
			must_overflow = false;
		}
	}
}

void encode_run(const struct encoder *encoder, const struct choices *choices, const struct run *run,
		struct file *file, struct buffer *branches, struct buffer *instructions)
{
	struct machine machine = { encoder, choices, file, branches, instructions };

	for (int32_t cpu = 0; cpu < CPU_COUNT; cpu++)
		machine.tracers[cpu] = (struct tracer){ choices, .cpu = cpu, .tid = PID,
							.now = choices->ticks };
	machine.tracer = machine.tracers;
	machine.seed = (unsigned int)choices->damage;
	file->is_timeless = choices->timeless;
	file->has_switches = choices->per_cpu;
	/* Ticks are nanoseconds. */
	FILE_ADD_WORDS(file, RECORD_TIME_CONV, (struct stamp){}, 0, 1, 0, 0, 0, 1);
	encoder->describe(file, choices);
	describe_process(&machine, run);
	for (uint64_t round = 0;
	     round < choices->repeat ||
	     machine.written[0].size + machine.written[1].size < MIB(choices->megabytes);
	     round++) {
		switch_in(&machine, PID + (choices->per_cpu && round % 2));
		play(&machine, run);
		switch_out(&machine, 0);
	}
	for (int32_t cpu = 0; cpu < CPU_COUNT; cpu++) {
		save_buffer(&machine, cpu);
		buffer_deinit(&machine.written[cpu]);
		buffer_deinit(&machine.tracers[cpu].out);
	}
}
