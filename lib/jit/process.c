/* One process's jitdump and perf map. */
#include "lib/jit/process.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <time.h>

#include "lib/base/cursor.h"

#define ATTR_USE_CLOCKID BIT(25)

/* Stands for a time that cannot be compared with a jitdump's: the last code at an address wins. */
#define LATEST (JIT_FOR_EVER - 1)

struct jit_process *jit_process_create(const struct model *model, const struct search_paths *paths,
				       const struct thread *leader)
{
	struct jit_process *process = xnew(struct jit_process);

	process->key = model->threads.all.rows[leader->id].key;
	process->serial = leader->serial;
	process->map_name = xasprintf("/tmp/perf-%d.map", leader->pid);
	jit_home_init(&process->home, paths, leader);
	return process;
}

void jit_process_destroy(struct jit_process *process)
{
	jitdump_deinit(&process->dump);
	vector_for_each(part, &process->dump_parts)
		free(*part);
	vector_deinit(&process->dump_parts);
	perf_map_deinit(&process->map);
	log_file_deinit(&process->dump_file);
	log_file_deinit(&process->map_file);
	jit_home_deinit(&process->home);
	free(process->dump_name);
	free(process->map_name);
	free(process);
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
	const struct jit_process *process = context;
	uint64_t time;

	if (process->dump.counts_cycles && machine_time_of_tsc(process->home.machine, stamp, &time))
		return time;
	return stamp + process->clock_offset;
}

static void match_clocks(struct model *model, struct jit_process *process,
			 const struct thread *leader)
{
	uint64_t time;

	process->dump.convert = convert_stamp;
	process->dump.context = process;
	if (process->dump.counts_cycles) {
		process->has_clock = machine_time_of_tsc(process->home.machine, 0, &time);
	} else if (is_on_monotonic_clock(model, process->home.machine)) {
		process->has_clock = true;
	} else if (leader->jitdump_time && process->dump.start_time) {
		/* A runtime writes the header and maps the file in one breath. */
		process->clock_offset = leader->jitdump_time - process->dump.start_time;
		process->has_clock = true;
	}
	if (!process->has_clock)
		notices_raise(&model->notices, NOTICE_WARNING, process->dump_name,
			      "its clock is not the recording's, so the last code at each address "
			      "is assumed; record with -k mono");
}

static struct error *read_dump(struct model *model, struct jit_process *process,
			       const struct thread *leader)
{
	struct jitdump *dump = &process->dump;
	uint64_t size = log_file_size(&process->dump_file);
	struct buffer part = {};

	if (size <= max(process->dump_size_seen, dump->offset))
		return NULL;
	process->dump_size_seen = size;
	log_file_read(&process->dump_file, dump->offset, size - dump->offset, &part);
	vector_push(&process->dump_parts, part.data);

	struct bytes rest = buffer_view(&part);

	if (!dump->offset) {
		TRY(jitdump_parse_header(dump, rest));
		if (!dump->offset)
			return NULL;
		match_clocks(model, process, leader);
		if (dump->offset >= rest.size)
			return NULL;
		rest = bytes_of(rest.data + dump->offset, rest.size - dump->offset);
	}
	return jitdump_parse_records(dump, rest);
}

static void poll_dump(struct model *model, struct jit_process *process, const struct thread *leader)
{
	if (!leader->jitdump || process->dump_failed)
		return;
	if (!process->dump_name)
		process->dump_name = xstrdup(leader->jitdump);
	jit_home_find(&process->home, leader->jitdump, &process->dump_file);

	struct error *error = read_dump(model, process, leader);

	if (error)
		notices_raise(&model->notices, NOTICE_DAMAGED_BINARY, process->dump_name,
			      "%s; the code that it lists from there on has no names",
			      error->message);
	process->dump_failed = error;
	error_free(error);
}

void jit_process_poll(struct jit_process *process, struct model *model, const struct thread *leader)
{
	process->is_running = jit_home_is_running(&process->home);
	poll_dump(model, process, leader);
	jit_home_find_map(&process->home, process->map_name, &process->map_file);
	perf_map_follow(&process->map, &process->map_file, !process->is_running);
	if (process->map.bad_lines)
		notices_raise(&model->notices, NOTICE_DAMAGED_BINARY, process->map_name,
			      "skipped %" PRIu64 " line%s not of the form START SIZE NAME",
			      process->map.bad_lines, process->map.bad_lines == 1 ? "" : "s");
}

struct jit_match jit_process_find(struct jit_process *process, uint64_t time, uint64_t address,
				  bool *is_final)
{
	bool is_dated = process->has_clock && time && !process->dump_failed;
	struct jit_match match = jit_codes_find(&process->dump.codes, address,
						process->has_clock && time ? time : LATEST);
	uint64_t written = process->dump.last_time;

	if (!process->has_clock || !time)
		match = (struct jit_match){ match.code, .until = JIT_FOR_EVER };
	/* Newer code at that address may still be in the runtime's buffer. */
	*is_final = is_dated ? time + (match.code ? 0 : JIT_REPORTING_DELAY) <= written :
			       match.code != NULL;
	if (process->is_running && is_dated && *is_final)
		match.until = min(match.until, written + 1);
	if (!match.code) {
		match.code = jit_codes_find(&process->map.codes, address, 0).code;
		*is_final |= match.code && !is_dated;
	}
	*is_final |= !process->is_running;
	match.until = min(match.until, process->next_poll);
	match.pid = process->key.pid;
	return match;
}
