/* What to make of a hardware trace, in the letters of perf's --itrace. */
#pragma once

#include <stdbool.h>

#include "lib/base/error.h"

#define ITRACE_DEPTH_MAX 1024

enum period_unit {
	PERIOD_INSTRUCTIONS,
	PERIOD_TICKS,
	PERIOD_NANOSECONDS,
};

struct itrace {
	bool branches, calls, returns; /* either of the last two narrows the first */
	bool instructions, transactions, ptwrites, power, interrupts;
	bool errors, no_overflow_errors, no_loss_errors;
	bool memory, first_level_cache, last_level_cache, tlb, remote_access;
	bool timeless, trusts_timestamps;

	uint64_t period; /* of instruction samples; at least 1 */
	enum period_unit unit;
	uint32_t stack_depth, branch_depth; /* 0 for no call stacks, or no branch stacks */
	uint32_t added_stack_depth, added_branch_depth; /* the same for other events' samples */
	unsigned int quickness; /* 1 reads no code, and 2 only the synchronization packets */
	uint64_t skip; /* this many samples at the start */
};

MUST_CHECK struct error *itrace_parse(const char *letters, struct itrace *itrace);

/* For a trace that lacks the outcomes of branches. Stacks cannot be followed through it. */
void itrace_make_quick(struct itrace *itrace);
