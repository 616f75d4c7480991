/* Counts how many stacks ended in which binary for which reason. */
#pragma once

#include "lib/model/stack.h"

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
