/*
 * The path that nearly every frame takes. It tracks only the stack and frame pointers, and one
 * cache line gives both the frame of a return address and its rule.
 */
#pragma once

#include "lib/model/stack.h"
#include "lib/unwind/stepper.h"

#define QUICK_TRAIL_MAX 64

/* Zeroed, it is ready. */
struct quick_walker {
	struct quick_entry *entries;
	uint32_t epoch;

	/* Where the last walk found return addresses, and the next is likely to. */
	uint64_t trail[QUICK_TRAIL_MAX];
	size_t trail_size;
};

void quick_walker_deinit(struct quick_walker *walker);

/* Starts fetching the parts of a dump that a walk will want, so that the cache misses overlap. */
void quick_prefetch(const struct quick_walker *walker, const struct unwind_state *state);

/*
 * Adds the frames from `state` on, up to `max_stack` in all, and says why they end. If any needs
 * more than this path offers, it adds none and gives STACK_END_NONE.
 */
enum stack_end quick_walk(struct quick_walker *walker, struct stepper *stepper,
			  const struct unwind_state *state, struct stack_builder *builder,
			  uint64_t max_stack);
