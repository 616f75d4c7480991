/* Self and total weight by sort keys: of all frames, of callers or callees, or as a call tree. */
#pragma once

#include "lib/profile/durations.h"
#include "lib/profile/tally.h"
#include "lib/report/keys.h"
#include "lib/report/paths.h"
#include "lib/report/wanted.h"

enum breakdown_view { VIEW_ALL, VIEW_CALLERS, VIEW_CALLEES, VIEW_FROM_ROOT, VIEW_FROM_LEAVES };

/* What the keys say of a sample, apart from its frames. */
struct breakdown_context {
	uint64_t slice;
	string_id values; /* in breakdown.values, as keys.h writes them */
	uint32_t zero;
};

struct breakdown_row {
	struct breakdown_key {
		uint32_t event, context;
		string_id place; /* in breakdown.values: what the keys say of a function */
		uint32_t parent; /* in a tree, the row above; else 0 */
	} key;
	struct sums sums;
	uint32_t depth; /* in a tree */
};

/* One of the functions at a frame. */
struct breakdown_step {
	string_id place;
	bool matches; /* breakdown.function */
	bool is_last; /* of its frame */
	uint32_t row; /* that it last added to, or 0 */
};

struct thread_context {
	uint64_t comm_stamp, slice;
	uint32_t context;
};

/* Set the first five, and zero the rest. */
struct breakdown {
	const struct model *model;
	struct sort_keys *keys;
	enum breakdown_view view;
	struct wanted_function function; /* whose callers or callees */
	bool keeps_spreads; /* for percentiles; each entry must then be one sample */

	TABLE(struct breakdown_row) rows;
	TABLE(struct breakdown_context) contexts;
	struct strings values;
	MEMO(struct durations) spreads; /* by row */
	VECTOR(uint32_t) order; /* the rows, after breakdown_sort() */
	struct path_set paths; /* likewise */

	uint64_t walk;
	MEMO(uint32_t) by_frame; /* an index into `steps`, plus 1 */
	VECTOR(struct breakdown_step) steps; /* the innermost first */
	uint32_t steps_epoch;
	VECTOR(struct breakdown_step) calls; /* of the entry in hand, from the leaf up */
	MEMO(struct thread_context) by_thread;
	struct buffer text;
};

static inline bool view_is_tree(enum breakdown_view view)
{
	return view >= VIEW_FROM_ROOT;
}

void breakdown_deinit(struct breakdown *breakdown);

/* The number of the sample's context. */
uint32_t breakdown_context(struct breakdown *breakdown, const struct record *record);

void breakdown_add(struct breakdown *breakdown, const struct tally_entry *entry);

/*
 * Orders the rows by event, by slice of time, then from the heaviest. In a tree, each comes before
 * those under it. Nothing can be added afterwards.
 */
void breakdown_sort(struct breakdown *breakdown, bool by_total);

static inline uint64_t breakdown_slice(const struct breakdown *breakdown,
				       const struct breakdown_row *row)
{
	return breakdown->contexts.rows[row->key.context].slice;
}

/* What a key other than time says of a row. A path is shortened once the rows are sorted. */
struct bytes breakdown_value(const struct breakdown *breakdown, const struct breakdown_row *row,
			     const struct sort_key *key);
