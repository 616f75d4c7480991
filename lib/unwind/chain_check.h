/*
 * Finds out whether the call chains that the kernel recorded can be trusted. It follows frame
 * pointers, so a chain loses callers at each function that keeps none, and nothing in it says so.
 */
#pragma once

#include "lib/object/binaries.h"

/* Set `binaries`, and zero the rest. */
struct chain_check {
	struct binaries *binaries;

	/* Ever fewer samples are judged, and each stands for those skipped before it. */
	uint64_t seen; /* how many samples have come */
	uint64_t judged, next; /* the numbers of the last that was judged, and of the next */
	bool sees_unnamed; /* else the input was symbolized, and checked, before */

	MEMO(uint8_t) habits; /* by location: what its function does with the frame pointer */
	struct strings names;
	TABLE(struct culprit {
		string_id name;
		uint64_t samples;
	})
	culprits;
};

void chain_check_deinit(struct chain_check *check);

void chain_check_judge(struct chain_check *check, const struct sample *sample);

/* Call it before the sample is symbolized. */
static inline void chain_check_see(struct chain_check *check, const struct sample *sample)
{
	if (sample->stack_end == STACK_END_RECORDED && ++check->seen >= check->next)
		chain_check_judge(check, sample);
}

/* Raises a notice if many of the chains have lost callers. Nothing can be added after. */
void chain_check_tell(struct chain_check *check);
