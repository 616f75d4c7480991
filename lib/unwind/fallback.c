/* Ways on from code that has no call-frame information. */
#include "lib/unwind/fallback.h"

/* A frame pointer further than this from the stack pointer is taken for something else. */
#define FRAME_SIZE_MAX MIB(1)

bool fallback_is_trampoline(const struct arch *arch, struct bytes code)
{
	struct bytes wanted = arch->frames->signal.code;

	return wanted.size && bytes_equal(bytes_of(code.data, min(code.size, wanted.size)), wanted);
}

static const struct frameless_code *match_frameless(const struct arch *arch, struct bytes code)
{
	uint8_t start[4] = {};

	if (!code.size)
		return NULL;
	memcpy(start, code.data, min(code.size, sizeof(start)));
	for (const struct frameless_code *row = arch->frames->frameless; row && row->mask; row++)
		if ((load_le32(start) & row->mask) == row->value)
			return row;
	return NULL;
}

struct rule fallback_rule(const struct arch *arch, const struct bare_code *code)
{
	const struct frameless_code *frameless = match_frameless(arch, code->bytes);
	struct rule rule = { .end = code->is_entry ? STACK_END_ROOT : STACK_END_NO_CFI };

	if (code->bytes.size &&
	    fallback_is_trampoline(arch, bytes_of(code->bytes.data + code->is_return,
						  code->bytes.size - code->is_return))) {
		rule.method = RULE_SIGNAL_FRAME;
	} else if (!code->is_return && (code->is_stub || frameless)) {
		rule.method = RULE_FRAMELESS;
		rule.cfa_offset = frameless ? frameless->pushed * arch->word_size : 0;
	} else if (code->has_exidx) {
		rule.method = RULE_EXIDX;
	} else {
		rule.method = RULE_FRAME_POINTER;
	}
	return rule;
}

static enum stack_end arrive(const struct rule *rule, struct unwind_state *state, uint64_t pc,
			     uint64_t sp)
{
	if (!unwind_returns_to_code(state, pc))
		return rule->end;
	state->pc = pc;
	state->pc_is_return = true;
	state->origin = FRAME_POINTER;
	state->registers.values[state->arch->sp] = sp;
	return STEP_TAKEN;
}

enum stack_end fallback_step_frameless(const struct rule *rule, struct unwind_state *state)
{
	const struct arch *arch = state->arch;
	uint64_t sp = unwind_sp(state) + (uint64_t)rule->cfa_offset, pc;

	if (arch->frames->call_pushes)
		return unwind_read(state, sp, &pc) ? arrive(rule, state, pc, sp + arch->word_size) :
						     rule->end;
	if (!unwind_knows(state, arch->frames->return_register))
		return rule->end;
	return arrive(rule, state, state->registers.values[arch->frames->return_register], sp);
}

enum stack_end fallback_step_frame_pointer(const struct rule *rule, struct unwind_state *state)
{
	const struct arch *arch = state->arch;
	struct registers *registers = &state->registers;

	if (arch->frames->call_pushes && !state->dump.size)
		return STACK_END_DUMP_TOO_SHORT;
	if (!arch->frames->record || !unwind_knows(state, arch->fp))
		return rule->end;

	uint64_t fp = registers->values[arch->fp], pc;

	if (fp - unwind_sp(state) > FRAME_SIZE_MAX || fp % arch->word_size)
		return rule->end;
	if (!unwind_read(state, fp, &registers->values[arch->fp]) ||
	    !unwind_read(state, fp + arch->word_size, &pc))
		return state->dump_is_full ? STACK_END_DUMP_TOO_SHORT : rule->end;
	registers->known = BIT(arch->sp) | BIT(arch->fp);
	state->sp_is_least = arch->frames->record == FRAME_RECORD_ANYWHERE;
	return arrive(rule, state, pc, fp + 2 * arch->word_size);
}

enum stack_end fallback_step_signal_frame(struct unwind_state *state)
{
	const struct signal_frame *signal = &state->arch->frames->signal;
	uint64_t sp = unwind_sp(state), word_size = state->arch->word_size, info;

	/* With SA_SIGINFO, the handler's second argument points just past its third. */
	bool has_info = signal->info_offset && unwind_read(state, sp + word_size, &info) &&
			info == sp + 3 * word_size;
	uint64_t at = sp + (has_info ? signal->info_offset : signal->offset);

	for (size_t i = 0; i < signal->order.size; i++, at += word_size) {
		if (!unwind_read(state, at, &state->pc))
			return STACK_END_DUMP_TOO_SHORT;
		state->registers.values[signal->order.data[i]] = state->pc;
		state->registers.known |= BIT(signal->order.data[i]);
	}
	state->pc_is_return = false;
	return unwind_returns_to_code(state, state->pc + 1) ? STEP_TAKEN : STACK_END_NO_CFI;
}

void fallback_settle_sp(const struct rule *rule, struct unwind_state *state)
{
	const struct arch *arch = state->arch;
	const struct saved_register *slot = rule_slot(rule, arch->fp);

	state->sp_is_least = false;
	if ((rule->method != RULE_PLAIN && rule->method != RULE_DERIVED) ||
	    rule->cfa_register != arch->sp || !slot)
		return;

	/* The frame pointer points at the slot in which the function saved its caller's. */
	uint64_t sp = state->registers.values[arch->fp] -
		      (uint64_t)((int64_t)slot->offset + rule->cfa_offset);

	if (sp - unwind_sp(state) <= FRAME_SIZE_MAX)
		state->registers.values[arch->sp] = sp;
}
