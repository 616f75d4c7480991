/*
 * How to get from a frame to its caller. libdw parses the call-frame information; nearly every
 * row of it reduces to a small rule that can be cached and applied without libdw.
 */
#pragma once

#include <elfutils/libdw.h>

#include "lib/unwind/state.h"

#define RULE_SAVED_MAX 13

/* It has no padding, so that equal rules can be interned. */
struct rule {
	int32_t cfa_offset;
	uint8_t cfa_register;
	uint8_t return_register;
	uint8_t saved_count;
	uint8_t end; /* an enum stack_end if there is no caller; or STEP_TAKEN, or RULE_GENERAL */
	struct saved_register {
		int32_t offset; /* from the canonical frame address */
		uint32_t number;
	} saved[RULE_SAVED_MAX];
};

/* The row has expressions or is a signal frame, and needs rule_step_general(). */
#define RULE_GENERAL STACK_END_COUNT

struct rule rule_reduce(Dwarf_Frame *row, const struct arch *arch);

/* Both move `state` to the caller and give STEP_TAKEN, or give why the stack ends. */

enum stack_end rule_step_general(Dwarf_Frame *row, struct unwind_state *state);

static ALWAYS_INLINE enum stack_end rule_step(const struct rule *rule, struct unwind_state *state)
{
	struct registers *registers = &state->registers;
	const struct arch *arch = state->arch;
	uint64_t return_bit = BIT(rule->return_register);

	if (unlikely(!(registers->known & BIT(rule->cfa_register))))
		return STACK_END_BAD_CFI;

	uint64_t cfa = registers->values[rule->cfa_register] + (uint64_t)(int64_t)rule->cfa_offset;
	uint64_t known = registers->known & (arch->callee_saved | return_bit);

	if (unlikely(cfa < registers->values[arch->sp]))
		return STACK_END_BAD_CFI;
	for (unsigned int i = 0; i < rule->saved_count; i++) {
		uint32_t number = rule->saved[i].number;
		uint64_t address = cfa + (uint64_t)(int64_t)rule->saved[i].offset;

		/* A slot below the stack pointer has been popped, so the register has its value. */
		if (likely(unwind_read(state, address, &registers->values[number])))
			known |= BIT(number);
		else if (address >= state->dump_start)
			known &= ~BIT(number);
	}
	if (unlikely(!(known & return_bit)))
		return STACK_END_DUMP_TOO_SHORT;
	state->pc = registers->values[rule->return_register];
	state->pc_is_return = true;
	registers->values[arch->sp] = cfa;
	registers->known = known | BIT(arch->sp);
	return STEP_TAKEN;
}
