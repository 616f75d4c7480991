/* Counts what a recording holds, and describes it. */
#pragma once

#include "formats/info/outline.h"
#include "lib/model/model.h"

struct event_total {
	uint64_t samples, period;
};

struct perf_kind_total {
	uint64_t kind, count;
};

/* Zeroed, it is empty. */
struct census {
	uint64_t records[RECORD_TYPE_COUNT];
	uint64_t stack_ends[STACK_END_COUNT];
	uint64_t not_unwound, late, aux_bytes;
	uint64_t first_time, last_time; /* of the samples */
	bool has_time;
	MEMO(struct event_total) by_event;
	TABLE(struct perf_kind_total) perf_kinds;
	struct strings commands;
	const struct machine *traced; /* the first with a hardware trace, or NULL */
	struct bytes trace_info;
};

void census_deinit(struct census *census);
void census_add(struct census *census, const struct record *record);

/* With `all`, also the machines' topology and other features. */
void census_describe(struct census *census, const struct model *model, bool all,
		     struct outline *outline);
