/* Completes a stack that its dump cut short. */
#include "lib/unwind/stitch.h"

/* About 30 MB. With more, all are forgotten. */
#define CALLS_MAX 500000

void stitcher_deinit(struct stitcher *stitcher)
{
	table_deinit(&stitcher->seen);
	vector_deinit(&stitcher->walked);
}

void stitcher_add(struct stitcher *stitcher, const struct unwind_state *state)
{
	struct call call = { { state->thread->serial, unwind_sp(state), state->pc },
			     .is_return = state->pc_is_return };

	for (uint64_t left = state->registers.known & state->arch->callee_saved; left;
	     left &= left - 1)
		call.key.registers = hash_mix(call.key.registers,
					      state->registers.values[__builtin_ctzll(left)]);
	vector_push(&stitcher->walked, call);
}

/* Enters the walked calls as callees of `caller`. The leaf is no call. */
static void learn(struct stitcher *stitcher, uint32_t caller)
{
	for (size_t i = stitcher->walked.count; i-- > 1;) {
		const struct call *walked = &stitcher->walked.items[i];
		uint32_t known = stitcher->seen.count;
		uint32_t number = table_intern(&stitcher->seen, &walked->key);
		struct call *call = &stitcher->seen.rows[number];
		uint64_t path = hash_mix(stitcher->seen.rows[caller].path, walked->key.pc);

		if (number > known)
			*call = (struct call){ walked->key, path, caller, walked->is_return };
		call->is_ambiguous |= call->path != path;
		caller = number;
	}
}

static uint32_t find_overlap(struct stitcher *stitcher)
{
	size_t count = stitcher->walked.count;

	if (count < 3)
		return 0;

	const struct call *calls = stitcher->seen.rows;
	uint32_t outer = table_find(&stitcher->seen, &stitcher->walked.items[count - 1].key);
	uint32_t inner = table_find(&stitcher->seen, &stitcher->walked.items[count - 2].key);

	if (!outer || !inner || calls[inner].is_ambiguous ||
	    calls[inner].path != hash_mix(calls[outer].path, calls[inner].key.pc))
		return 0;
	for (uint32_t call = outer; call; call = calls[call].caller)
		if (calls[call].is_ambiguous)
			return 0;
	return outer;
}

uint32_t stitcher_finish(struct stitcher *stitcher, enum stack_end end)
{
	if (stitcher->seen.count > CALLS_MAX)
		table_deinit(&stitcher->seen);

	uint32_t overlap = end == STACK_END_DUMP_TOO_SHORT ? find_overlap(stitcher) : 0;

	if (overlap || end == STACK_END_ROOT)
		learn(stitcher, overlap ? stitcher->seen.rows[overlap].caller : 0);
	stitcher->walked.count = 0;
	return overlap;
}

enum stack_end stitcher_lend(const struct stitcher *stitcher, uint32_t call, struct model *model,
			     const struct space *space, struct stack_builder *builder,
			     uint64_t max_stack)
{
	const struct call *calls = stitcher->seen.rows;

	while ((call = calls[call].caller)) {
		struct frame frame = { calls[call].key.pc, .mode = MODE_USER,
				       .origin = FRAME_STITCHED,
				       .is_return = calls[call].is_return };

		if (builder->frames.count >= max_stack)
			return STACK_END_MAX_STACK;
		stack_builder_add(builder, model_resolve(model, space, frame));
	}
	return STACK_END_ROOT;
}
