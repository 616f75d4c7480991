/* Counts what a recording holds, and describes it. */
#pragma once

#include "formats/info/outline.h"
#include "lib/profile/account.h"

struct event_total {
	uint64_t samples, period;
};

struct perf_kind_total {
	uint64_t kind, count;
};

/* Zeroed, it is empty. */
struct contents {
	uint64_t records[RECORD_TYPE_COUNT];
	uint64_t stack_ends[STACK_END_COUNT + 1]; /* the last is for those of later releases */
	struct account account;
	uint64_t not_unwound, late, aux_bytes;
	uint64_t first_time, last_time; /* of the samples */
	bool has_time;
	MEMO(struct event_total) by_event;
	TABLE(struct perf_kind_total) perf_kinds;
	struct strings commands;
	const struct machine *traced; /* the first with a hardware trace, or NULL */
	struct bytes trace_info;
};

void contents_deinit(struct contents *contents);
void contents_add(struct contents *contents, const struct model *model,
		  const struct record *record);

/* With `all`, also the machines' topology and other features. */
void contents_describe(struct contents *contents, const struct model *model, bool all,
		       struct outline *outline);
