/* Probes that run through BPF for as long as we do, and write to a perf event. */
#pragma once

#include "lib/model/event.h"
#include "lib/probe/probe.h"
#include "lib/record/counter.h"

struct runner;

struct runner_options {
	const struct target *target;
	const struct counter *output; /* a PERF_COUNT_SW_BPF_OUTPUT event on each CPU */
	bool follows_children; /* which puts breakpoints in every process that maps the file */
};

/* The request for runner_options.output. It fails if this build or kernel cannot run them. */
MUST_CHECK struct error *runner_output_event(const struct probes *probes,
					     struct counter_request *request);

/* Destroy the runner after a failure too. What a glob found and the kernel refuses is a warning. */
MUST_CHECK struct error *runner_start(struct runner **runner, struct probes *probes,
				      const struct runner_options *options);
void runner_destroy(struct runner *runner);

/* How many hits have been lost on the way to the ring since the last call. */
uint64_t runner_take_lost(struct runner *runner);
