/* Chooses the way from a frame to its caller, and takes it. */
#include "lib/unwind/stepper.h"

#include "lib/binary/plt.h"
#include "lib/unwind/fallback.h"

/* The dynamic linker's entry code has no call-frame information, and is no longer than this. */
#define ENTRY_CODE_SIZE 128

/* A location in a binary that was found. */
struct code_address {
	struct binary *binary;
	struct binary_frames *frames;
	uint64_t offset, vaddr;
};

void stepper_deinit(struct stepper *stepper)
{
	for (size_t i = 0; i < stepper->by_binary.memo.count; i++) {
		struct binary_frames *frames = &stepper->by_binary.slots[i];

		if (frames->module)
			stepper->backend->close(frames->module);
	}
	memo_deinit(&stepper->by_binary);
	memo_deinit(&stepper->by_location);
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

static bool is_entry_code(const struct code_address *at)
{
	const struct binary *binary = at->binary;
	uint64_t entry = binary->file->header.e_entry & ~(uint64_t)binary->arch->frames->code_tag;

	if (!entry || at->vaddr - entry >= ENTRY_CODE_SIZE)
		return false;

	AUTO_FREE Dwarf_Frame *row = binary_frame_row(at->binary, entry);

	return !row;
}

static struct rule find_rule(struct stepper *stepper, frame_id frame, const struct arch *arch)
{
	const struct model *model = stepper->binaries->model;
	struct bare_code code = { .is_return = model_frame(model, frame)->is_return };
	struct code_address at;
	enum stack_end end = locate(stepper, frame, arch, &at);

	if (end == STACK_END_NO_CFI)
		return fallback_rule(arch, &code);
	if (end)
		return (struct rule){ .end = (uint8_t)end };

	AUTO_FREE Dwarf_Frame *row = binary_frame_row(at.binary, at.vaddr);

	if (row)
		return rule_reduce(row, arch);
	code.bytes = binary_bytes(at.binary, at.offset);
	code.is_stub = !code.is_return && plt_holds(at.binary->file, at.vaddr);
	code.has_exidx = exidx_covers(exidx_of(&at), (uint32_t)at.vaddr);
	code.is_entry = is_entry_code(&at);
	return fallback_rule(arch, &code);
}

const struct rule *stepper_rule(struct stepper *stepper, frame_id id, const struct arch *arch)
{
	const struct model *model = stepper->binaries->model;
	const struct frame *frame = model_frame(model, id);
	uint32_t *number = memo_at(&stepper->by_location, model->epoch,
				   2 * (size_t)frame->location + frame->is_return);

	if (unlikely(!*number)) {
		struct rule rule = find_rule(stepper, id, arch);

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
		return jit_frames_step_general(&stepper->jit, model, frame, state);
	if (end)
		return end;
	if (rule->method == RULE_EXIDX)
		return exidx_step(exidx_of(&at), (uint32_t)at.vaddr, state);

	AUTO_FREE Dwarf_Frame *row = binary_frame_row(at.binary, at.vaddr);

	return row ? rule_step_general(row, state) : STACK_END_NO_CFI;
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
					  stepper_rule(stepper, frame, state->arch);

	bool is_guess = state->sp_is_least && rule->method == RULE_PLAIN;

	if (unlikely(state->sp_is_least))
		fallback_settle_sp(rule, state);

	uint64_t sp = unwind_sp(state);
	bool was_return = state->pc_is_return;

	state->origin = is_guess ? FRAME_POINTER : FRAME_CFI;

	enum stack_end end = follow(stepper, frame, rule, state);

	if (!end && is_guess && !unwind_returns_to_code(state, state->pc))
		return STACK_END_NO_CFI;
	return end ?: land(state, sp, was_return);
}

enum stack_end stepper_step_signal_frame(struct unwind_state *state)
{
	uint64_t sp = unwind_sp(state);

	state->origin = FRAME_CFI;
	state->sp_is_least = false;
	return fallback_step_signal_frame(state) ?: land(state, sp, true);
}
