/* Chooses the way from a frame to its caller, and takes it. */
#include "lib/unwind/stepper.h"

#include "lib/unwind/fallback.h"

/* The dynamic linker's entry code has no call-frame information, and is no longer than this. */
#define ENTRY_CODE_SIZE 128

/* A location in a binary that was found. */
struct place {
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
		cfi_deinit(&frames->cfi);
	}
	memo_deinit(&stepper->by_binary);
	memo_deinit(&stepper->by_location);
	table_deinit(&stepper->rules);
	jit_frames_deinit(&stepper->jit);
}

/* STACK_END_NO_CFI is for code that has no file to describe it. */
static enum stack_end locate(struct stepper *stepper, frame_id frame, const struct arch *arch,
			     struct place *place)
{
	const struct model *model = stepper->binaries->model;
	const struct object *object = model_frame_object(model, frame);

	if (!object)
		return STACK_END_NO_FILE;
	place->binary = binaries_get(stepper->binaries, object);
	place->frames = memo_at(&stepper->by_binary, 0, place->binary->id);
	place->offset = model_frame_location(model, frame)->key.offset;
	if (place->binary->status == BINARY_MISSING)
		return STACK_END_NO_FILE;
	if (place->binary->status == BINARY_WRONG_BUILD)
		return STACK_END_WRONG_BUILD;
	if (place->binary->arch != arch ||
	    !binary_vaddr(place->binary, place->offset, &place->vaddr))
		return STACK_END_NO_CFI;
	return STEP_TAKEN;
}

static Dwarf_Frame *row_at(struct stepper *stepper, const struct place *place, uint64_t vaddr)
{
	return cfi_row(&place->frames->cfi, stepper->binaries, place->binary, vaddr);
}

static const struct exidx *exidx_of(const struct place *place)
{
	return cfi_exidx(&place->frames->cfi, place->binary);
}

static bool is_entry_code(struct stepper *stepper, const struct place *place)
{
	const struct binary *binary = place->binary;
	uint64_t entry = binary->file->header.e_entry & ~(uint64_t)binary->arch->frames->code_tag;

	if (!entry || place->vaddr - entry >= ENTRY_CODE_SIZE)
		return false;

	AUTO_FREE Dwarf_Frame *row = row_at(stepper, place, entry);

	return !row;
}

static bool is_in_plt(const struct place *place)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (gelf_getshdr(elf_file_section(place->binary->file, names[i]), &header) &&
		    place->vaddr - header.sh_addr < header.sh_size)
			return true;
	return false;
}

static struct rule find_rule(struct stepper *stepper, frame_id frame, const struct arch *arch)
{
	const struct model *model = stepper->binaries->model;
	struct bare_code code = { .is_return = model_frame(model, frame)->is_return };
	struct place place;
	enum stack_end end = locate(stepper, frame, arch, &place);

	if (end == STACK_END_NO_CFI)
		return fallback_rule(arch, &code);
	if (end)
		return (struct rule){ .end = (uint8_t)end };

	AUTO_FREE Dwarf_Frame *row = row_at(stepper, &place, place.vaddr);

	if (row)
		return rule_reduce(row, arch);
	code.bytes = binary_bytes(place.binary, place.offset);
	code.is_stub = !code.is_return && is_in_plt(&place);
	code.has_exidx = exidx_covers(exidx_of(&place), (uint32_t)place.vaddr);
	code.is_entry = is_entry_code(stepper, &place);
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

static enum stack_end step_by_backend(struct stepper *stepper, const struct place *place,
				      const struct rule *rule, struct unwind_state *state)
{
	struct binary_frames *frames = place->frames;
	struct registers caller = state->registers;
	const struct arch *arch = state->arch;

	if (!frames->module_tried)
		frames->module = stepper->backend->open(stepper->binaries, place->binary);
	frames->module_tried = true;
	if (!frames->module)
		return STACK_END_NO_CFI;

	/* The libraries lose a register that was never saved, or has been popped. */
	caller.known &= arch->callee_saved;

	enum stack_end end = stepper->backend->step(frames->module, place->vaddr, state, &caller,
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
	struct place place;
	enum stack_end end = locate(stepper, frame, state->arch, &place);

	if (jit_frames_apply(model, frame, state))
		return jit_frames_step_general(&stepper->jit, model, frame, state);
	if (end)
		return end;
	if (rule->method == RULE_EXIDX)
		return exidx_step(exidx_of(&place), (uint32_t)place.vaddr, state);

	AUTO_FREE Dwarf_Frame *row = row_at(stepper, &place, place.vaddr);

	return row ? rule_step_general(row, state) : STACK_END_NO_CFI;
}

static enum stack_end follow(struct stepper *stepper, frame_id frame, const struct rule *rule,
			     struct unwind_state *state)
{
	struct place place;

	if (stepper->backend && rule->has_row && !locate(stepper, frame, state->arch, &place)) {
		enum stack_end end = step_by_backend(stepper, &place, rule, state);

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
