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

struct rule rule_reduce(Dwarf_Frame *row, const struct arch *arch)
{
	struct rule rule = {};
	struct recipe recipe;
	Dwarf_Op *cfa;
	size_t count;
	bool is_signal_frame;
	int return_register = dwarf_frame_info(row, NULL, NULL, &is_signal_frame);

	if (return_register < 0 || return_register >= arch->register_count ||
	    !read_recipe(row, (unsigned int)return_register, &recipe) ||
	    dwarf_frame_cfa(row, &cfa, &count) || !count)
		return (struct rule){ .end = STACK_END_BAD_CFI };
	if (is_undefined(&recipe))
		return (struct rule){ .end = STACK_END_ROOT };
	if (is_signal_frame || count != 1 || cfa->atom != DW_OP_bregx ||
	    cfa->number >= arch->register_count ||
	    __builtin_add_overflow((int64_t)cfa->number2, 0, &rule.cfa_offset))
		return (struct rule){ .end = RULE_GENERAL };
	rule.cfa_register = (uint8_t)cfa->number;
	rule.return_register = (uint8_t)return_register;

	/* libdw calls a register that was not saved undefined; arch->callee_saved knows better. */
	for (unsigned int number = 0; number < arch->register_count; number++) {
		if (!read_recipe(row, number, &recipe))
			return (struct rule){ .end = STACK_END_BAD_CFI };
		/* By default, the caller's stack pointer is the frame address. */
		if (!recipe.count || (number == arch->sp && recipe.count == 2 &&
				      recipe.ops[0].atom == DW_OP_call_frame_cfa &&
				      recipe.ops[1].atom == DW_OP_stack_value))
			continue;
		if (number == arch->sp || rule.saved_count == RULE_SAVED_MAX ||
		    !is_plain_slot(&recipe, &rule.saved[rule.saved_count].offset))
			return (struct rule){ .end = RULE_GENERAL };
		rule.saved[rule.saved_count++].number = number;
	}
	return rule;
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
	/* As in rule_step(): just below the stack pointer, the slot has been popped. */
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
	caller.values[arch->sp] = cfa;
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
