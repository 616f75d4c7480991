/* How often events are sampled, and what each sample holds. */
#pragma once

#include "lib/record/spec.h"

struct sampling {
	uint64_t frequency, period; /* 0 unless they were asked for */
	enum { CALLS_NONE, CALLS_FRAME_POINTER, CALLS_DWARF } calls;
	uint32_t dump_size;
	bool has_data; /* the address that was accessed, and where its data came from */
	uint64_t branches; /* PERF_SAMPLE_BRANCH_*, or 0 for no branch stack */
};

/* Adds the kinds of branch in a list with commas, as perf's -j spells them. */
MUST_CHECK struct error *sampling_add_branches(struct sampling *sampling, const char *list);

/* Has an attr ask for the stacks that `sampling` wants. */
MUST_CHECK struct error *sampling_add_stacks(const struct sampling *sampling,
					     struct perf_event_attr *attr);

/* `spec` is one of a struct event_specs, and the request points into it. */
MUST_CHECK struct error *event_spec_request(const struct event_spec *spec,
					    const struct sampling *sampling,
					    struct counter_request *request);
