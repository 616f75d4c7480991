/* trace-probe with a command or a process: probes become a stream. */
#pragma once

#include "cmd/common/live.h"
#include "lib/probe/probe.h"
#include "lib/record/sampling.h"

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
