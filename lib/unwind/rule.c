/* Reduces a row of call-frame information to a rule, or follows it as it is. */
#include "lib/unwind/rule.h"

#include <dwarf.h>

#include "lib/unwind/expression.h"

/* What a row says of one register. `ops` may point into `room`. */
struct recipe {
	Dwarf_Op room[3], *ops;
	size_t count;
};

static bool read_recipe(Dwarf_Frame *row, unsigned int number, struct recipe *recipe)
{
	return !dwarf_frame_register(row, (int)number, recipe->room, &recipe->ops, &recipe->count);
}

static bool is_undefined(const struct recipe *recipe)
{
	return !recipe->count && recipe->ops;
}

static bool is_plain_slot(const struct recipe *recipe, int32_t *offset)
{
	const Dwarf_Op *ops = recipe->ops;

	if (recipe->count > 2 || ops[0].atom != DW_OP_call_frame_cfa ||
	    (recipe->count == 2 && ops[1].atom != DW_OP_plus_uconst))
		return false;
	return !__builtin_add_overflow(recipe->count == 2 ? (int64_t)ops[1].number : 0, 0, offset);
}

/* Whether a recipe for the stack pointer says no more than the ABI does. */
static bool is_usual_sp(const struct recipe *recipe, const struct arch *arch)
{
	return arch->frames->cfa_bias ||
	       (recipe->count == 2 && recipe->ops[0].atom == DW_OP_call_frame_cfa &&
		recipe->ops[1].atom == DW_OP_stack_value);
}

/* False if the row is too involved for a plain rule. */
static bool reduce_plain(Dwarf_Frame *row, const struct arch *arch, struct rule *rule)
{
	struct recipe recipe;
	Dwarf_Op *cfa;
	size_t count;

	if (dwarf_frame_cfa(row, &cfa, &count) || count != 1 || cfa->atom != DW_OP_bregx ||
	    cfa->number >= arch->register_count ||
	    __builtin_add_overflow((int64_t)cfa->number2, 0, &rule->cfa_offset))
		return false;
	rule->cfa_register = (uint8_t)cfa->number;

	/* libdw calls a register that was not saved undefined; arch->callee_saved knows better. */
	for (unsigned int number = 0; number < arch->register_count; number++) {
		if (!read_recipe(row, number, &recipe))
			return false;
		if (!recipe.count || (number == arch->sp && is_usual_sp(&recipe, arch)))
			continue;
		if (number == arch->sp || rule->saved_count == RULE_SAVED_MAX ||
		    !is_plain_slot(&recipe, &rule->saved[rule->saved_count].offset))
			return false;
		rule->saved[rule->saved_count++].number = number;
	}
	return true;
}

struct rule rule_reduce(Dwarf_Frame *row, const struct arch *arch)
{
	struct rule rule = { .has_row = true };
	struct recipe recipe;
	int return_register = dwarf_frame_info(row, NULL, NULL, &rule.is_signal_frame);

	if (return_register < 0 || return_register >= arch->register_count ||
	    !read_recipe(row, (unsigned int)return_register, &recipe)) {
		rule.end = STACK_END_BAD_CFI;
	} else if (is_undefined(&recipe)) {
		rule.end = STACK_END_ROOT;
	} else {
		rule.return_register = (uint8_t)return_register;
		rule.method = !rule.is_signal_frame && reduce_plain(row, arch, &rule) ?
				      RULE_PLAIN :
				      RULE_GENERAL;
	}
	return rule;
}

const struct saved_register *rule_slot(const struct rule *rule, unsigned int number)
{
	for (unsigned int i = 0; i < rule->saved_count; i++)
		if (rule->saved[i].number == number)
			return &rule->saved[i];
	return NULL;
}

enum frame_origin rule_derived_origin(const struct rule *rule, const struct arch *arch)
{
	const struct saved_register *slot = rule_slot(rule, arch->fp);

	if (rule->cfa_register == arch->fp && slot && slot->offset == -rule->cfa_offset)
		return FRAME_POINTER;
	return FRAME_INSTRUCTIONS;
}

enum stack_end rule_step_plain(const struct rule *rule, struct unwind_state *state)
{
	struct registers *registers = &state->registers;
	const struct arch *arch = state->arch;
	uint64_t return_bit = BIT(rule->return_register);

	if (!unwind_knows(state, rule->cfa_register))
		return STACK_END_BAD_CFI;

	uint64_t cfa = registers->values[rule->cfa_register] + (uint64_t)(int64_t)rule->cfa_offset;
	uint64_t known = registers->known & (arch->callee_saved | return_bit);

	if (cfa < unwind_sp(state))
		return STACK_END_BAD_CFI;
	for (unsigned int i = 0; i < rule->saved_count; i++) {
		uint32_t number = rule->saved[i].number;
		uint64_t address = cfa + (uint64_t)(int64_t)rule->saved[i].offset;

		/* A slot below the stack pointer has been popped, so the register has its value. */
		if (unwind_read(state, address, &registers->values[number]))
			known |= BIT(number);
		else if (address >= state->dump_start)
			known &= ~BIT(number);
	}
	if (!(known & return_bit))
		return rule_slot(rule, rule->return_register) ? STACK_END_DUMP_TOO_SHORT :
								STACK_END_BAD_CFI;
	state->pc = registers->values[rule->return_register];
	state->pc_is_return = true;
	registers->values[arch->sp] = cfa - arch->frames->cfa_bias;
	registers->known = known | BIT(arch->sp);
	return STEP_TAKEN;
}

static enum stack_end recover(const struct unwind_state *state, const struct recipe *recipe,
			      unsigned int number, uint64_t cfa, uint64_t *value)
{
	uint8_t last = recipe->ops[recipe->count - 1].atom;
	bool is_value = last == DW_OP_stack_value || last == DW_OP_regx ||
			(last >= DW_OP_reg0 && last <= DW_OP_reg31);
	enum stack_end end = expression_evaluate(state, recipe->ops, recipe->count, cfa, value);

	if (end || is_value || unwind_read(state, *value, value))
		return end;
	/* As in rule_step_plain(): just below the stack pointer, the slot has been popped. */
	if (*value >= state->dump_start || cfa < state->dump_start || !unwind_knows(state, number))
		return STACK_END_DUMP_TOO_SHORT;
	*value = state->registers.values[number];
	return STEP_TAKEN;
}

enum stack_end rule_step_general(Dwarf_Frame *row, struct unwind_state *state)
{
	const struct arch *arch = state->arch;
	struct registers caller = state->registers;
	bool is_signal_frame;
	unsigned int return_register = (unsigned int)dwarf_frame_info(row, NULL, NULL,
								      &is_signal_frame);
	Dwarf_Op *ops;
	size_t count;
	uint64_t cfa;

	if (return_register >= arch->register_count || dwarf_frame_cfa(row, &ops, &count))
		return STACK_END_BAD_CFI;

	enum stack_end end = expression_evaluate(state, ops, count, 0, &cfa);

	if (end)
		return end;
	caller.known = (caller.known & (arch->callee_saved | BIT(return_register))) | BIT(arch->sp);
	caller.values[arch->sp] = cfa - arch->frames->cfa_bias;
	for (unsigned int number = 0; number < arch->register_count; number++) {
		struct recipe recipe;

		if (!read_recipe(row, number, &recipe) || !recipe.count)
			continue;
		end = recover(state, &recipe, number, cfa, &caller.values[number]);
		if (end && (number == return_register || number == arch->sp))
			return end;
		caller.known = end ? caller.known & ~BIT(number) : caller.known | BIT(number);
	}
	if (!(caller.known & BIT(return_register)))
		return STACK_END_BAD_CFI;
	state->registers = caller;
	state->pc = caller.values[return_register];
	state->pc_is_return = !is_signal_frame;
	return STEP_TAKEN;
}
