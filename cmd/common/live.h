/*
 * What every command that traces running programs does alike:
 *
 *	stage_init(&stage, &command, argc, argv);
 *	live_init(&live, &stage, &options);
 *	stage_check(&stage, live_reader_add_event(&live.reader, &request, &event));
 *	while (stage_read(&stage, &record))
 *		stage_write(&stage, &record);
 *	return live_finish(&live);
 */
#pragma once

#include "cmd/common/stage.h"
#include "formats/live/reader.h"
#include "lib/record/child.h"
#include "lib/record/gaps.h"

struct live_options {
	struct number_list pids; /* -p */
	bool descendants;
	bool system_wide; /* -a */
	const char *cgroup; /* -G */
	struct number_list cpus; /* -C */
	bool per_thread;
	struct number_list hidden; /* processes whose samples and switches are left out */
	uint64_t duration; /* --for; 0 for no limit */
	struct labels labels;
	struct recorder_options recorder;
};

option_parser option_call_graph; /* struct sampling, from fp or dwarf[,SIZE]; -g gives NULL */
option_parser option_ring_size; /* size_t, from a number of pages, or 512K, 16M... */

/* Rounds it up to a power of two, and to a page. */
MUST_CHECK struct error *ring_size_parse(const char *text, size_t default_unit, size_t *size);

enum live_step {
	LIVE_STEP_START, /* the rings are ready, and the command is still held */
	LIVE_STEP_ROUND,
	LIVE_STEP_STOP, /* the rings are about to be read for the last time */
};

struct live;
typedef struct error *live_hook(struct live *live, enum live_step step, void *context);

struct live_hook_row {
	live_hook *call;
	void *context;
};

struct live {
	struct stage *stage;
	const struct live_options *options;
	struct target target; /* -a or -G, else -p, else the command */
	struct recorder recorder;
	struct live_reader reader;
	struct gaps gaps;

	VECTOR(struct live_hook_row) hooks;

	enum { LIVE_READY, LIVE_RUNNING, LIVE_DRAINING, LIVE_DONE } state;
	struct child child;
	struct number_list awaited; /* pidfds: when all have ended, so has the recording */
	uint64_t deadline;
	uint64_t flush_interval, next_flush; /* set the first, to wake later stages less often */
	bool command_failed;
};

/*
 * Forks the stage's trailing command and holds it. It exits if there is nothing to trace. The
 * options must outlast the recording.
 *
 * It becomes the stage's source. The first read enables the events and lets the command run.
 * Reading ends when the target has, after a signal, or at the time limit.
 */
void live_init(struct live *live, struct stage *stage, const struct live_options *options);

/* Has a function called at each step, after those that were added before. */
void live_add_hook(struct live *live, live_hook *call, void *context);

/* In place of stage_finish(). A whole stream is kept, even where the exit status is 1. */
enum exit_status live_finish(struct live *live);
