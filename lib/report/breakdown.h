/* Self and total weight by sort keys: of all frames, or of a function's callers or callees. */
#pragma once

#include "lib/profile/tally.h"
#include "lib/report/keys.h"

enum breakdown_view { VIEW_ALL, VIEW_CALLERS, VIEW_CALLEES };

struct breakdown_row {
	struct breakdown_key {
		uint32_t event;
		string_id context, place; /* in breakdown.values, as keys.h writes them */
		uint32_t zero;
	} key;
	struct sums sums;
};

struct breakdown_step {
	string_id place;
	bool matches, is_last; /* of its frame */
};

struct thread_context {
	uint64_t comm_stamp;
	string_id context;
};

/* Set the first four, and zero the rest. */
struct breakdown {
	const struct model *model;
	const struct sort_keys *keys;
	enum breakdown_view view;
	const char *function; /* whose callers or callees */

	TABLE(struct breakdown_row) rows;
	struct strings values;

	uint64_t walk;
	MEMO(uint32_t) by_frame; /* an index into `steps`, plus 1 */
	VECTOR(struct breakdown_step) steps; /* the innermost first */
	uint32_t steps_epoch;
	MEMO(struct thread_context) by_thread;
	struct buffer text;
};

void breakdown_deinit(struct breakdown *breakdown);

/* The number for what the keys say of a sample, apart from its frames. */
uint32_t breakdown_context(struct breakdown *breakdown, const struct record *record);

void breakdown_add(struct breakdown *breakdown, const struct tally_entry *entry);

/* Orders the rows by event, then from the heaviest. Nothing can be added afterwards. */
void breakdown_sort(struct breakdown *breakdown, bool by_total);
