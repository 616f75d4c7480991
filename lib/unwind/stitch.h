/*
 * Completes a stack that its dump cut short, from earlier whole stacks of the same thread.
 *
 * A call that has not returned keeps its stack pointer, its return address and its callee-saved
 * registers, so those identify it. A cut stack is completed if its outermost two calls have been
 * seen before, one under the other, and all from there up have only ever had one chain of callers.
 */
#pragma once

#include "lib/model/stack.h"
#include "lib/unwind/state.h"

struct call_key {
	uint64_t thread; /* its serial */
	uint64_t sp, pc;
	uint64_t registers; /* a hash */
};

/* It holds no numbers of the model, so resets do not change what is completed. */
struct call {
	struct call_key key;
	uint64_t path; /* a hash of the addresses from the root down to here */
	uint32_t caller;
	bool is_return, is_ambiguous;
};

/* Zeroed, it is ready. */
struct stitcher {
	TABLE(struct call) seen;
	VECTOR(struct call) walked; /* of the sample at hand, leaf first */
};

void stitcher_deinit(struct stitcher *stitcher);

/* Notes the frame that `state` is in. */
void stitcher_add(struct stitcher *stitcher, const struct unwind_state *state);

/* Ends a sample. The result is the outermost call that it may borrow callers from, or 0. */
uint32_t stitcher_finish(struct stitcher *stitcher, enum stack_end end);

/* Adds the callers of that call, up to `max_stack` frames in all, and says why they end. */
enum stack_end stitcher_lend(const struct stitcher *stitcher, uint32_t call, struct model *model,
			     const struct space *space, struct stack_builder *builder,
			     uint64_t max_stack);
