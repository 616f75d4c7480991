/* Turns a sample's registers and stack dump into a stack. */
#include "lib/unwind/unwinder.h"

#include "lib/model/chain.h"
#include "lib/unwind/cached.h"

struct unwinder {
	struct model *model;
	struct unwind_options options;
	struct rule_cache cache;
	struct stack_builder builder;
	struct buffer chain;
};

struct unwinder *unwinder_create(struct binaries *binaries, struct unwind_options options)
{
	struct unwinder *unwinder = xnew(struct unwinder);

	unwinder->model = binaries->model;
	unwinder->options = options;
	unwinder->cache.binaries = binaries;
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	rule_cache_deinit(&unwinder->cache);
	stack_builder_deinit(&unwinder->builder);
	buffer_deinit(&unwinder->chain);
	free(unwinder);
}

/* Starts the new stack with the recorded one, and says whether all of that was taken. */
static bool take_recorded(struct unwinder *unwinder, const struct sample *sample, bool with_user)
{
	stack_for_each(id, unwinder->model, sample->stack) {
		frame_id frame = model_stack(unwinder->model, id)->frame;

		if (unwinder->builder.frames.count == unwinder->options.max_stack ||
		    (!with_user && model_frame(unwinder->model, frame)->mode == MODE_USER))
			return false;
		stack_builder_add(&unwinder->builder, frame);
	}
	return true;
}

static enum stack_end walk(struct unwinder *unwinder, const struct space *space,
			   struct unwind_state *state)
{
	struct frame frame = { .address = state->pc, .mode = MODE_USER, .origin = FRAME_REGISTERS };

	while (unwinder->builder.frames.count < unwinder->options.max_stack) {
		frame_id id = model_resolve(unwinder->model, space, frame);
		uint64_t sp = state->registers.values[state->arch->sp];

		stack_builder_add(&unwinder->builder, id);

		enum stack_end end = rule_cache_step(&unwinder->cache, id, state);

		if (end)
			return end;
		if (!state->pc)
			return STACK_END_ROOT;
		if (state->pc == frame.address && state->registers.values[state->arch->sp] == sp)
			return STACK_END_BAD_CFI;
		frame.address = state->pc;
		frame.is_return = state->pc_is_return;
		frame.origin = FRAME_CFI;
	}
	return STACK_END_MAX_STACK;
}

static void cut_recorded(struct unwinder *unwinder, struct sample *sample)
{
	if (take_recorded(unwinder, sample, true)) {
		unwinder->builder.frames.count = 0;
		return;
	}
	sample->stack = stack_builder_finish(&unwinder->builder, unwinder->model);
	sample->stack_end = STACK_END_MAX_STACK;
}

static void unwind(struct unwinder *unwinder, struct record *record, struct unwind_state *state)
{
	struct model *model = unwinder->model;
	struct sample *sample = &record->sample;

	/* The unwound frames replace recorded ones, whose chain is then kept as it was. */
	if (!take_recorded(unwinder, sample, false) && !sample_has(sample, SAMPLE_CHAIN)) {
		unwinder->chain.size = 0;
		chain_put_recorded(model, sample, &unwinder->chain);
		sample_set_bytes(sample, SAMPLE_CHAIN, buffer_view(&unwinder->chain));
	}
	sample->stack_end = walk(unwinder,
				 model_space(model, record->machine, record->thread, MODE_USER),
				 state);
	sample->stack = stack_builder_finish(&unwinder->builder, model);
	sample->fields |= BIT(SAMPLE_STACK);

	frame_id leaf = model_stack(model, sample->stack)->frame;

	/* One frame for both makes the sample smaller. */
	if (sample->ip &&
	    model_frame(model, sample->ip)->address == model_frame(model, leaf)->address &&
	    model_frame(model, sample->ip)->mode == model_frame(model, leaf)->mode)
		sample->ip = leaf;
}

void unwind_sample(struct unwinder *unwinder, struct record *record)
{
	struct sample *sample = &record->sample;
	struct unwind_state state;

	if (!sample_needs_unwinding(sample)) {
		if (unwinder->options.max_stack < UNWIND_DEPTH_DEFAULT)
			cut_recorded(unwinder, sample);
	} else if (unwind_state_init(&state, record)) {
		unwind(unwinder, record, &state);
	} else {
		notices_raise(&unwinder->model->notices, NOTICE_WARNING,
			      record->machine->arch_name ? record->machine->arch_name :
							   "unknown architecture",
			      "cannot unwind these registers; the dumps are passed on");
		return;
	}
	if (unwinder->options.keep_dumps || !sample_has(sample, SAMPLE_DUMP))
		return;
	sample_drop(sample, SAMPLE_USER_ABI);
	sample_drop(sample, SAMPLE_USER_REGS);
	sample_drop(sample, SAMPLE_DUMP_SIZE);
	sample_drop(sample, SAMPLE_DUMP);
}
