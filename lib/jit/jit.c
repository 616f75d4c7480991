/* Finds each process's jitdump and perf map, and brings their times to the recording's clock. */
#include "lib/jit/jit.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <time.h>

#include "lib/base/cursor.h"
#include "lib/jit/jitdump.h"
#include "lib/jit/log_file.h"
#include "lib/jit/perf_map.h"
#include "lib/object/locate.h"

#define ATTR_USE_CLOCKID BIT(25)

/* How often the files are looked at again, in the recording's time. */
#define POLL_INTERVAL (NSEC_PER_SEC / 10)

/* Stands for a time that cannot be compared with a jitdump's: the last code at an address wins. */
#define LATEST (JIT_FOR_EVER - 1)

struct process {
	struct thread_key key;
	uint64_t serial;
	const struct machine *machine;
	uint64_t next_poll;

	char *dump_name, *map_name; /* as the process knew them */
	struct log_file dump_file, map_file;
	struct jitdump dump;
	struct perf_map map;
	uint64_t clock_offset;
	bool has_clock, dump_failed;
};

struct process_row {
	uint64_t serial;
	struct process *process;
};

struct jit {
	struct model *model;
	const struct search_paths *paths;
	uint32_t epoch;
	TABLE(struct process_row) processes;
};

struct jit *jit_create(struct model *model, const struct search_paths *paths)
{
	struct jit *jit = xnew(struct jit);

	*jit = (struct jit){ .model = model, .paths = paths };
	return jit;
}

static void process_destroy(struct process *process)
{
	jitdump_deinit(&process->dump);
	jit_codes_deinit(&process->map.codes);
	log_file_deinit(&process->dump_file);
	log_file_deinit(&process->map_file);
	free(process->dump_name);
	free(process->map_name);
	free(process);
}

void jit_destroy(struct jit *jit)
{
	if (!jit)
		return;
	for (uint32_t row = 1; row <= jit->processes.count; row++)
		process_destroy(jit->processes.rows[row].process);
	table_deinit(&jit->processes);
	free(jit);
}

/* Forgets the processes that the model has forgotten. */
static void sweep(struct jit *jit)
{
	struct threads *threads = &jit->model->threads;
	typeof(jit->processes) old = jit->processes;

	jit->processes.table = (struct table){};
	jit->epoch = jit->model->epoch;
	for (uint32_t row = 1; row <= old.count; row++) {
		struct process *process = old.rows[row].process;
		thread_id id = table_find(&threads->all, &process->key);

		if (!id || threads->all.rows[id].thread->serial != process->serial) {
			process_destroy(process);
			continue;
		}

		uint32_t kept = table_intern(&jit->processes, &process->serial);

		jit->processes.rows[kept].process = process;
	}
	table_deinit(&old);
}

static bool is_on_monotonic_clock(const struct model *model, const struct machine *machine)
{
	vector_for_each(event, &model->events) {
		struct cursor attr = cursor_over((*event)->attr_bytes, 0, false);

		cursor_skip(&attr, offsetof(struct perf_event_attr, clockid));
		if ((*event)->machine == machine && ((*event)->attr.flags & ATTR_USE_CLOCKID))
			return cursor_u32(&attr) == CLOCK_MONOTONIC;
	}
	return false;
}

static uint64_t convert_stamp(const void *context, uint64_t stamp)
{
	const struct process *process = context;
	uint64_t time;

	if (process->dump.counts_cycles && machine_time_of_tsc(process->machine, stamp, &time))
		return time;
	return stamp + process->clock_offset;
}

static void match_clocks(struct jit *jit, struct process *process, const struct thread *leader)
{
	uint64_t time;

	process->dump.convert = convert_stamp;
	process->dump.context = process;
	if (process->dump.counts_cycles) {
		process->has_clock = machine_time_of_tsc(process->machine, 0, &time);
	} else if (is_on_monotonic_clock(jit->model, process->machine)) {
		process->has_clock = true;
	} else if (leader->jitdump_time && process->dump.start_time) {
		/* A runtime writes the header and maps the file in one breath. */
		process->clock_offset = leader->jitdump_time - process->dump.start_time;
		process->has_clock = true;
	}
	if (!process->has_clock)
		notices_raise(&jit->model->notices, NOTICE_WARNING, process->dump_name,
			      "its clock is not the recording's, so the last code at each address "
			      "is assumed; record with -k mono");
}

static struct error *read_dump(struct jit *jit, struct process *process,
			       const struct thread *leader)
{
	struct jitdump *dump = &process->dump;
	struct bytes rest = log_file_read(&process->dump_file, dump->offset);

	if (!dump->offset) {
		TRY(jitdump_parse_header(dump, rest));
		if (!dump->offset)
			return NULL;
		match_clocks(jit, process, leader);
		if (dump->offset >= rest.size)
			return NULL;
		rest = bytes_of(rest.data + dump->offset, rest.size - dump->offset);
	}
	return jitdump_parse_records(dump, rest);
}

static void poll_dump(struct jit *jit, struct process *process, const struct thread *leader)
{
	if (!leader->jitdump || process->dump_failed)
		return;
	if (!process->dump_name)
		process->dump_name = xstrdup(leader->jitdump);
	if (!process->dump_file.path)
		process->dump_file.path = locate_process_file(jit->paths, leader, leader->jitdump);

	struct error *error = read_dump(jit, process, leader);

	if (error)
		notices_raise(&jit->model->notices, NOTICE_DAMAGED_BINARY, process->dump_name,
			      "%s; the code that it lists from there on has no names",
			      error->message);
	process->dump_failed = error;
	error_free(error);
}

static void poll_map(struct jit *jit, struct process *process, const struct thread *leader)
{
	if (!process->map_file.path)
		process->map_file.path = locate_perf_map(jit->paths, leader, process->map_name);
	perf_map_parse(&process->map, log_file_read(&process->map_file, process->map.offset));
	if (process->map.bad_lines)
		notices_raise(&jit->model->notices, NOTICE_DAMAGED_BINARY, process->map_name,
			      "skipped %" PRIu64 " line%s not of the form START SIZE NAME",
			      process->map.bad_lines, process->map.bad_lines == 1 ? "" : "s");
}

static struct process *get_process(struct jit *jit, const struct thread *leader, uint64_t time)
{
	uint32_t row = table_intern(&jit->processes, &leader->serial);
	struct process *process = jit->processes.rows[row].process;

	if (!process) {
		process = jit->processes.rows[row].process = xnew(struct process);
		process->key = jit->model->threads.all.rows[leader->id].key;
		process->serial = leader->serial;
		process->machine = leader->machine;
		process->map_name = xasprintf("/tmp/perf-%d.map", leader->pid);
	}
	if (time >= process->next_poll || (leader->jitdump && !process->dump_name)) {
		poll_dump(jit, process, leader);
		poll_map(jit, process, leader);
		process->next_poll = time + min(POLL_INTERVAL, JIT_FOR_EVER - time);
	}
	return process;
}

/* Narrows a match to the times at which it still holds, once `other` has been asked too. */
static void fall_back(struct jit_match *match, struct jit_match other)
{
	*match = (struct jit_match){ other.code, max(match->from, other.from),
				     min(match->until, other.until), other.pid };
}

static struct jit_match find_in_process(struct process *process, uint64_t time, uint64_t address)
{
	struct jit_match match = { .until = process->next_poll };

	if (process->has_clock && time)
		fall_back(&match, jit_codes_find(&process->dump.codes, address, time));
	else
		match.code = jit_codes_find(&process->dump.codes, address, LATEST).code;
	if (!match.code)
		match.code = jit_codes_find(&process->map.codes, address, 0).code;
	match.pid = process->key.pid;
	return match;
}

struct jit_match jit_find(struct jit *jit, const struct object *object, const struct thread *thread,
			  uint64_t time, uint64_t address)
{
	const struct object_identity *identity = &object->identity;
	struct jit_match match = { .until = JIT_FOR_EVER };
	bool has_files = false;

	if (unlikely(jit->epoch != jit->model->epoch))
		sweep(jit);
	/* A forked process goes on compiling into the memory that it has inherited. */
	if (thread && thread->pid != identity->pid) {
		struct process *child = get_process(jit, thread->leader, time);

		match = find_in_process(child, time, address);
		has_files = child->dump_file.path || child->map_file.path;
		if (match.code)
			return match;
	}

	struct process *process = get_process(jit,
					      model_intern_thread(jit->model, identity->machine,
								  identity->pid, identity->pid),
					      time);

	fall_back(&match, find_in_process(process, time, address));
	if (match.code || has_files || process->dump_file.path)
		return match;
	if (process->dump_name)
		notices_raise(&jit->model->notices, NOTICE_MISSING_BINARY, process->dump_name,
			      "not found; say where it is with --symfs or --buildid-dir");
	else if (!process->map_file.path)
		notices_raise(&jit->model->notices, NOTICE_MISSING_BINARY, process->map_name,
			      "not found; have the runtime write a perf map or a jitdump");
	return match;
}

void jit_for_each_file(const struct jit *jit, jit_file_visitor *visit, void *context)
{
	for (uint32_t row = 1; row <= jit->processes.count; row++) {
		const struct process *process = jit->processes.rows[row].process;

		if (process->dump_file.path)
			visit(context, process->dump_name, process->dump_file.path);
		if (process->map_file.path)
			visit(context, process->map_name, process->map_file.path);
	}
}
