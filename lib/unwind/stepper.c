/* Chooses the way from a frame to its caller, and takes it. */
#include "lib/unwind/stepper.h"

#include "lib/unwind/fallback.h"
#include "lib/unwind/find.h"
#include "lib/unwind/go.h"

/* A location in a binary that was found. */
struct code_address {
	struct binary *binary;
	struct binary_frames *frames;
	uint64_t offset, vaddr;
};

void stepper_forget_binaries(struct stepper *stepper)
{
	for (size_t i = 0; i < stepper->by_binary.memo.count; i++) {
		struct binary_frames *frames = &stepper->by_binary.slots[i];

		if (frames->module)
			stepper->backend->close(frames->module);
	}
	memo_deinit(&stepper->by_binary);
}

void stepper_deinit(struct stepper *stepper)
{
	stepper_forget_binaries(stepper);
	memo_deinit(&stepper->by_location);
	memo_deinit(&stepper->return_checks);
	table_deinit(&stepper->rules);
	jit_frames_deinit(&stepper->jit);
}

/* STACK_END_NO_CFI is for code that has no file to describe it. */
static enum stack_end locate(struct stepper *stepper, frame_id frame, const struct arch *arch,
			     struct code_address *at)
{
	const struct model *model = stepper->binaries->model;
	const struct object *object = model_frame_object(model, frame);

	if (!object)
		return STACK_END_NO_FILE;
	at->binary = binaries_get(stepper->binaries, object);
	at->frames = memo_at(&stepper->by_binary, 0, at->binary->id);
	at->offset = model_frame_location(model, frame)->key.offset;
	if (at->binary->status == BINARY_MISSING)
		return STACK_END_NO_FILE;
	if (at->binary->status == BINARY_WRONG_BUILD)
		return STACK_END_WRONG_BUILD;
	if (at->binary->arch != arch || !binary_vaddr(at->binary, at->offset, &at->vaddr))
		return STACK_END_NO_CFI;
	return STEP_TAKEN;
}

static const struct exidx *exidx_of(const struct code_address *at)
{
	if (!at->frames->exidx_tried)
		at->frames->exidx = exidx_of_binary(at->binary);
	at->frames->exidx_tried = true;
	return &at->frames->exidx;
}

static struct rule find_rule(struct stepper *stepper, frame_id frame,
			     const struct unwind_state *state)
{
	bool is_return = model_frame(stepper->binaries->model, frame)->is_return;
	struct code_address at;
	enum stack_end end = locate(stepper, frame, state->arch, &at);

	if (!end)
		return rule_find_or_derive(at.binary, at.offset, is_return);
	if (end != STACK_END_NO_CFI)
		return (struct rule){ .end = (uint8_t)end };

	struct rule rule = fallback_rule(state->arch,
					 &(struct bare_code){ .is_return = is_return });

	python_trampoline_rule(&stepper->python, stepper->binaries, frame, state, &rule);
	return rule;
}

const struct rule *stepper_rule(struct stepper *stepper, frame_id id,
				const struct unwind_state *state)
{
	const struct model *model = stepper->binaries->model;
	const struct frame *frame = model_frame(model, id);
	uint32_t *number = memo_at(&stepper->by_location, model->epoch,
				   2 * (size_t)frame->location + frame->is_return);

	if (unlikely(!*number)) {
		struct rule rule = find_rule(stepper, id, state);

		*number = table_intern(&stepper->rules, &rule);
	}
	return &stepper->rules.rows[*number];
}

static enum stack_end step_by_backend(struct stepper *stepper, const struct code_address *at,
				      const struct rule *rule, struct unwind_state *state)
{
	struct binary_frames *frames = at->frames;
	struct registers caller = state->registers;
	const struct arch *arch = state->arch;

	if (!frames->module_tried)
		frames->module = stepper->backend->open(at->binary);
	frames->module_tried = true;
	if (!frames->module)
		return STACK_END_NO_CFI;

	/* The libraries lose a register that was never saved, or has been popped. */
	caller.known &= arch->callee_saved;

	enum stack_end end = stepper->backend->step(frames->module, at->vaddr, state, &caller,
						    &state->pc);

	if (end)
		return end;
	state->registers = caller;
	state->pc_is_return = !rule->is_signal_frame;
	return unwind_knows(state, arch->sp) ? STEP_TAKEN : STACK_END_BAD_CFI;
}

/* The ways that read their table again at every step. */
static enum stack_end step_by_table(struct stepper *stepper, frame_id frame,
				    const struct rule *rule, struct unwind_state *state)
{
	const struct model *model = stepper->binaries->model;
	struct code_address at;
	enum stack_end end = locate(stepper, frame, state->arch, &at);

	if (jit_frames_apply(model, frame, state))
		return jit_frames_step_general(stepper->binaries, frame, state);
	if (end)
		return end;
	if (rule->method == RULE_EXIDX)
		return exidx_step(exidx_of(&at), (uint32_t)at.vaddr, state);

	AUTO_FREE Dwarf_Frame *row = binary_frame_row(at.binary, at.vaddr);

	return row ? rule_step_general(row, state) : STACK_END_NO_CFI;
}

/* Where no file has the code, executable memory is all that can be asked for. */
static bool is_after_call(struct stepper *stepper, const struct unwind_state *state)
{
	struct model *model = stepper->binaries->model;

	if (!unwind_returns_to_code(state, state->pc))
		return false;

	frame_id frame = model_resolve(model, state->space,
				       (struct frame){ state->pc & state->code_mask,
						       .mode = MODE_USER, .origin = state->origin,
						       .is_return = true });
	enum return_check *check = memo_at(&stepper->return_checks, model->epoch,
					   model_frame(model, frame)->location);
	struct code_address at;

	if (!*check) {
		bool is_good = locate(stepper, frame, state->arch, &at) ||
			       binary_expects_return(at.binary, at.offset) ||
			       stepper_rule(stepper, frame, state)->method == RULE_PLANTED;

		*check = is_good ? RETURN_EXPECTED : RETURN_UNEXPECTED;
	}
	return *check == RETURN_EXPECTED;
}

/* The rule is a copy, since checking where it leads may add others and so move it. */
static enum stack_end step_by_derived(struct stepper *stepper, struct rule rule,
				      struct unwind_state *state)
{
	const struct arch *arch = state->arch;
	struct unwind_state caller = *state;
	enum stack_end end = rule_step_plain(&rule, &caller);

	caller.registers.known &= ~(uint64_t)rule.lost;
	caller.origin = rule_derived_origin(&rule, arch);
	if (!end && is_after_call(stepper, &caller)) {
		*state = caller;
		return STEP_TAKEN;
	}
	if (end == STACK_END_DUMP_TOO_SHORT && state->dump_is_full &&
	    rule.end != STACK_END_STACK_SWITCH)
		return end;
	if (rule.end != STACK_END_NO_CFI)
		return rule.end;
	/* The ABI marks the outermost frame by a frame pointer of 0, and so do coroutines. */
	if (!end && !caller.pc && unwind_knows(&caller, arch->fp) &&
	    !caller.registers.values[arch->fp])
		return STACK_END_ROOT;
	return fallback_step_frame_pointer(&rule, state);
}

static enum stack_end follow(struct stepper *stepper, frame_id frame, const struct rule *rule,
			     struct unwind_state *state)
{
	struct code_address at;

	if (stepper->backend && rule->has_row && !locate(stepper, frame, state->arch, &at)) {
		enum stack_end end = step_by_backend(stepper, &at, rule, state);

		if (end != STACK_END_NO_CFI)
			return end;
	}
	switch (rule->method) {
	case RULE_PLAIN: return rule_step_plain(rule, state);
	case RULE_GENERAL:
	case RULE_EXIDX: return step_by_table(stepper, frame, rule, state);
	case RULE_FRAMELESS:
		if (!fallback_step_frameless(rule, state))
			return STEP_TAKEN;
		return fallback_step_frame_pointer(rule, state);
	case RULE_FRAME_POINTER: return fallback_step_frame_pointer(rule, state);
	case RULE_SIGNAL_FRAME: return fallback_step_signal_frame(state);
	case RULE_GO_INTERRUPT: return go_step_interrupt(rule, state);
	case RULE_DERIVED: return step_by_derived(stepper, *rule, state);
	default: return rule->end;
	}
}

/* Checks that a step has led up the stack, and forgets what the caller cannot rely on. */
static enum stack_end land(struct unwind_state *state, uint64_t sp_before, bool was_return)
{
	uint64_t sp = unwind_sp(state);

	state->pc &= state->code_mask;
	if (!state->pc && state->pc_is_return)
		return STACK_END_ROOT;
	if (sp_before - state->dump_start > state->dump.size)
		return STACK_END_DUMP_TOO_SHORT;
	if (state->pc_is_return) {
		state->registers.known &= state->arch->callee_saved | BIT(state->arch->sp);
		/* Only a function that was interrupted can be without a frame. */
		return sp > sp_before || (sp == sp_before && !was_return) ? STEP_TAKEN :
									    STACK_END_BAD_CFI;
	}
	if (sp > sp_before)
		return STEP_TAKEN;
	if (!state->dump.size)
		return STACK_END_DUMP_TOO_SHORT;

	/* The handler ran on an alternate stack, and the dump has nothing of this one. */
	state->dump_start = sp;
	state->dump.size = 0;
	return STEP_TAKEN;
}

enum stack_end stepper_step(struct stepper *stepper, frame_id frame, struct unwind_state *state)
{
	const struct rule *rule = jit_frames_apply(stepper->binaries->model, frame, state) ?
					  jit_frames_rule(&stepper->jit, stepper->binaries, frame,
							  state) :
					  stepper_rule(stepper, frame, state);

	bool is_guess = state->sp_is_least && rule->method == RULE_PLAIN;

	if (unlikely(state->sp_is_least))
		fallback_settle_sp(rule, state);

	uint64_t sp = unwind_sp(state);
	bool was_return = state->pc_is_return;
	enum rule_method method = rule->method;

	state->origin = is_guess ? FRAME_POINTER : FRAME_CFI;

	enum stack_end end = follow(stepper, frame, rule, state);

	if (!end && is_guess && !unwind_returns_to_code(state, state->pc))
		end = STACK_END_NO_CFI;
	end = end ?: land(state, sp, was_return);
	state->came_without_call = method == RULE_PLANTED ||
				   (!end && !state->pc_is_return && method != RULE_GO_INTERRUPT);
	return end;
}

enum stack_end stepper_step_signal_frame(struct unwind_state *state)
{
	uint64_t sp = unwind_sp(state);

	state->origin = FRAME_CFI;
	state->sp_is_least = false;

	enum stack_end end = fallback_step_signal_frame(state) ?: land(state, sp, true);

	state->came_without_call = !end;
	return end;
}
