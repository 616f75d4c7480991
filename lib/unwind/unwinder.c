/* Turns a sample's registers and stack dump into a stack. */
#include "lib/unwind/unwinder.h"

#include "lib/interpreter/weave.h"
#include "lib/model/chain.h"
#include "lib/unwind/quick.h"
#include "lib/unwind/stitch.h"

struct unwinder {
	struct model *model;
	struct unwind_options options;
	const struct arch *checked_arch; /* the last that the back end accepted */
	struct stepper stepper;
	struct quick_walker quick;
	struct stitcher stitcher;
	struct weave weave;
	MEMO(frame_id) first_frames; /* by the sample's own */
	struct stack_builder builder;
	struct buffer chain;
};

struct unwinder *unwinder_create(struct binaries *binaries, struct unwind_options options)
{
	struct unwinder *unwinder = xnew(struct unwinder);

	unwinder->model = binaries->model;
	unwinder->options = options;
	unwinder->stepper = (struct stepper){ binaries, options.backend };
	return unwinder;
}

void unwinder_let_go(struct unwinder *unwinder)
{
	stepper_forget_binaries(&unwinder->stepper);
	binaries_let_go(unwinder->stepper.binaries);
}

void unwinder_destroy(struct unwinder *unwinder)
{
	stepper_deinit(&unwinder->stepper);
	quick_walker_deinit(&unwinder->quick);
	stitcher_deinit(&unwinder->stitcher);
	weave_deinit(&unwinder->weave);
	memo_deinit(&unwinder->first_frames);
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

static frame_id resolve(struct unwinder *unwinder, const struct unwind_state *state)
{
	struct frame frame = { state->pc, .mode = MODE_USER, .origin = state->origin,
			       .is_return = state->pc_is_return };

	return model_resolve(unwinder->model, state->space, frame);
}

/* A sample in user code has been resolved already, and differs only in how it was found. */
static frame_id resolve_first(struct unwinder *unwinder, const struct sample *sample,
			      const struct unwind_state *state)
{
	struct frame frame = *model_frame(unwinder->model, sample->ip);

	if (frame.address != state->pc || frame.mode != MODE_USER || frame.is_return)
		return resolve(unwinder, state);

	frame_id *first = memo_at(&unwinder->first_frames, unwinder->model->epoch, sample->ip);

	frame.origin = FRAME_REGISTERS;
	if (!*first)
		*first = model_intern_frame(unwinder->model, frame);
	return *first;
}

static bool is_in_vdso(const struct model *model, frame_id frame)
{
	const struct object *object = model_frame_object(model, frame);

	return object && object->identity.kind == OBJECT_VDSO;
}

/* The vDSO calls nothing, so only a signal handler returns into it. That needs no file. */
static bool returns_into_vdso(const struct unwinder *unwinder, const struct unwind_state *state)
{
	const frame_id *last = &vector_last(&unwinder->builder.frames);

	return state->arch->frames->signal.is_in_vdso && state->pc_is_return &&
	       is_in_vdso(unwinder->model, last[0]) && !is_in_vdso(unwinder->model, last[-1]);
}

/* Adds the frame that `state` is in, and moves on to its caller. */
static enum stack_end step(struct unwinder *unwinder, frame_id id, struct unwind_state *state)
{
	uint64_t sp = unwind_sp(state);

	if (unwinder->builder.frames.count >= unwinder->options.max_stack)
		return STACK_END_MAX_STACK;
	stack_builder_add(&unwinder->builder, id);
	if (unwinder->options.stitch && state->thread)
		stitcher_add(&unwinder->stitcher, state);

	enum stack_end end = unlikely(returns_into_vdso(unwinder, state)) ?
				     stepper_step_signal_frame(state) :
				     stepper_step(&unwinder->stepper, id, state);

	if (unlikely(state->came_without_call)) {
		struct frame frame = *model_frame(unwinder->model, id);

		frame.is_return = false;
		vector_last(&unwinder->builder.frames) = model_resolve(unwinder->model,
								       state->space, frame);
		if (unwinder->stitcher.walked.count)
			vector_last(&unwinder->stitcher.walked).is_return = false;
	}
	if (unlikely(unwinder->weave.calls.count) && !end)
		weave_place(&unwinder->weave, &unwinder->builder, sp, unwind_sp(state));
	return end;
}

static enum stack_end walk(struct unwinder *unwinder, const struct sample *sample,
			   struct unwind_state *state)
{
	const struct unwind_options *options = &unwinder->options;

	quick_prefetch(&unwinder->quick, state);

	enum stack_end end = step(unwinder, resolve_first(unwinder, sample, state), state);

	if (!end && !options->backend && !options->stitch && !unwinder->weave.calls.count)
		end = quick_walk(&unwinder->quick, &unwinder->stepper, state, &unwinder->builder,
				 options->max_stack);
	while (!end)
		end = state->pc_is_return && !unwind_returns_to_code(state, state->pc) ?
			      STACK_END_BAD_ADDRESS :
			      step(unwinder, resolve(unwinder, state), state);

	uint32_t overlap = options->stitch ? stitcher_finish(&unwinder->stitcher, end) : 0;

	return overlap ? stitcher_lend(&unwinder->stitcher, overlap, unwinder->model, state->space,
				       &unwinder->builder, options->max_stack) :
			 end;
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
	if (!take_recorded(unwinder, sample, false) &&
	    !weave_resume(&unwinder->weave, model, sample->stack) &&
	    !sample_has(sample, SAMPLE_CHAIN)) {
		unwinder->chain.size = 0;
		chain_put_recorded(model, sample, &unwinder->chain);
		sample_set_bytes(sample, SAMPLE_CHAIN, buffer_view(&unwinder->chain));
	}
	sample->stack_end = walk(unwinder, sample, state);
	weave_finish(&unwinder->weave, &unwinder->builder);
	if (unwinder->builder.frames.count > unwinder->options.max_stack) {
		unwinder->builder.frames.count = unwinder->options.max_stack;
		sample->stack_end = STACK_END_MAX_STACK;
	}
	sample->stack = stack_builder_finish(&unwinder->builder, model);
	sample->fields |= BIT(SAMPLE_STACK);

	frame_id leaf = model_stack(model, sample->stack)->frame;

	/* One frame for both makes the sample smaller. */
	if (sample->ip &&
	    model_frame(model, sample->ip)->address == model_frame(model, leaf)->address &&
	    model_frame(model, sample->ip)->mode == model_frame(model, leaf)->mode)
		sample->ip = leaf;
}

static struct error *check_backend(struct unwinder *unwinder, const struct arch *arch)
{
	const struct backend *backend = unwinder->options.backend;

	if (backend && backend->check && arch != unwinder->checked_arch)
		TRY(backend->check(arch));
	unwinder->checked_arch = arch;
	return NULL;
}

struct error *unwind_sample(struct unwinder *unwinder, struct record *record)
{
	struct sample *sample = &record->sample;
	struct unwind_state state;

	if (!sample_needs_unwinding(sample)) {
		if (unwinder->options.max_stack < UNWIND_DEPTH_DEFAULT)
			cut_recorded(unwinder, sample);
	} else if (unwind_state_init(&state, record,
				     model_space(unwinder->model, record->machine, record->thread,
						 MODE_USER))) {
		TRY(check_backend(unwinder, state.arch));
		unwind(unwinder, record, &state);
	} else {
		notices_raise(&unwinder->model->notices, NOTICE_WARNING,
			      record->machine->arch_name ? record->machine->arch_name :
							   "unknown architecture",
			      "cannot unwind these registers; the dumps are passed on");
		return NULL;
	}
	if (unwinder->options.keep_dumps || !sample_has(sample, SAMPLE_DUMP))
		return NULL;
	sample_drop(sample, SAMPLE_USER_ABI);
	sample_drop(sample, SAMPLE_USER_REGS);
	sample_drop(sample, SAMPLE_DUMP_SIZE);
	sample_drop(sample, SAMPLE_DUMP);
	return NULL;
}
