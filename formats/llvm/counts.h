/* What samples say about how often code ran, by the archive's locations, in all objects alike. */
#pragma once

#include "lib/profile/archive.h"

enum edge_kind {
	EDGE_HIT, /* a sample was at `from` */
	EDGE_SAMPLED_CALL, /* a sample was at `to`, in a function that was called at `from` */
	EDGE_RUN, /* the instructions from `from` to `to` ran in a line */
	EDGE_STOPPED_RUN, /* the same, but it was interrupted before the one at `to` */
	EDGE_CALL,
	EDGE_JUMP, /* any other branch, or one of a kind that was not recorded */
};

struct edge {
	struct edge_key {
		location_id from, to;
		uint32_t kind; /* enum edge_kind */
		uint32_t zero;
	} key;
	uint64_t count;
};

/* Where a traced thread's last branch went. */
struct run_start {
	uint64_t thread; /* its serial */
	location_id location;
};

/* Set `archive`, and zero the rest. */
struct code_counts {
	struct archive *archive;
	TABLE(struct edge) edges;
	MEMO(uint64_t) samples; /* by the archive's object */
	TABLE(struct run_start) starts;
	uint64_t plain_samples; /* those without branches */
	bool has_runs;
	bool has_traced_calls, has_traced_jumps;
};

void code_counts_deinit(struct code_counts *counts);

/* Give it every record, since a loss or a decode error ends a run. */
void code_counts_add(struct code_counts *counts, const struct record *record);
