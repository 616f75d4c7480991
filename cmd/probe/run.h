/* Joins probes to a live recording, for trace-probe and for trace-record --probe. */
#pragma once

#include "cmd/common/live.h"
#include "lib/probe/probe.h"
#include "lib/record/sampling.h"

/* Zeroed, there are no probes. */
struct probe_recording {
	struct live *live;
	struct probes *probes;
	struct runner *runner;
	struct event *output; /* all probes write to it, and the stream has `events` in its place */
	VECTOR(struct event *) events; /* by probe */

	bool follows_children, misses_children, file_is_mapped;
	struct number_list forked; /* processes that are not probed, and have not exec'd */
};

/* Opens the event for the hits, and has the probes attached when the recording starts. */
MUST_CHECK struct error *probe_recording_start(struct probe_recording *run, struct live *live,
					       struct probes *probes, const struct sampling *stacks,
					       bool with_children);

/* Copies the live recording to the stream, with each hit as a sample of its probe's event. */
void probe_recording_write_all(struct probe_recording *run);

/* Detaching takes a while, which the next stage need not wait for: call live_finish() first. */
void probe_recording_deinit(struct probe_recording *run);

struct run_options {
	struct live_options live;
	struct sampling stacks;
	bool children;
};

/* Takes a stage that is parsed but not open, and finishes it. */
enum exit_status run_probes(struct stage *stage, struct probes *probes,
			    const struct run_options *options);

/* Tells what was left out, unless the stage is quiet. */
void print_warnings(const struct stage *stage, const struct probes *probes);
