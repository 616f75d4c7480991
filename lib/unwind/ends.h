/* Counts how many stacks ended in which binary for which reason, and knows the cures. */
#pragma once

#include "lib/model/stack.h"

/* What the user can do about stacks that end so. NULL if nothing. */
const char *stack_end_cure(enum stack_end end);

struct end_total {
	struct end_key {
		string_id binary;
		uint16_t end; /* enum stack_end */
		uint16_t is_stitched;
	} key;
	uint64_t count;
};

/* Zeroed, it is empty. */
struct stack_ends {
	struct strings names;
	TABLE(struct end_total) totals;
};

void stack_ends_deinit(struct stack_ends *ends);

/* Counts a sample under the binary of its outermost frame. */
void stack_ends_add(struct stack_ends *ends, const struct model *model,
		    const struct sample *sample);

/* Gives a line for each binary and reason, the most frequent first. Nothing can be added after. */
void stack_ends_report(struct stack_ends *ends,
		       void (*say)(const char *format, ...) PRINTF_LIKE(1, 2));
