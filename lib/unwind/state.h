/* A thread's registers and stack, as unwinding changes them frame by frame. */
#pragma once

#include "arch/frames.h"
#include "lib/model/record.h"

struct registers {
	uint64_t values[ARCH_REGISTERS]; /* by DWARF number */
	uint64_t known; /* a bit for each */
};

struct unwind_state {
	const struct arch *arch;
	const struct thread *thread; /* may be NULL */
	const struct space *space;
	uint64_t time;
	uint64_t code_mask; /* the bits of a return address that are the address */
	bool big_endian;
	bool dump_is_full; /* so the stack may go on after it */
	uint64_t dump_start; /* the address of the dump's first byte */
	struct bytes dump;

	struct registers registers;
	uint64_t pc;
	bool pc_is_return; /* false in the first frame, and in one that a signal interrupted */
	/*
	 * The last step was from a signal trampoline or a coroutine's root. Their return addresses
	 * are their own first instructions, so the byte before is not theirs.
	 */
	bool came_without_call;
	bool sp_is_least; /* the stack pointer may be higher: see FRAME_RECORD_ANYWHERE */
	enum frame_origin origin; /* how this frame was found */
};

/* What a step gives when it has reached the caller, and not the stack's end. */
#define STEP_TAKEN STACK_END_NONE

/* False if the sample lacks the program counter or stack pointer, or we its architecture. */
bool unwind_state_init(struct unwind_state *state, const struct record *record,
		       const struct space *space);

/* Whether a word that may be a return address leads to executable memory. */
bool unwind_returns_to_code(const struct unwind_state *state, uint64_t word);

static inline uint64_t unwind_sp(const struct unwind_state *state)
{
	return state->registers.values[state->arch->sp];
}

static inline bool unwind_knows(const struct unwind_state *state, uint64_t number)
{
	return number < ARCH_REGISTERS && (state->registers.known & BIT(number));
}

/* Reads a word of the stack, if the dump has it. */
static ALWAYS_INLINE bool unwind_read(const struct unwind_state *state, uint64_t address,
				      uint64_t *word)
{
	uint64_t at = address - state->dump_start;

	if (unlikely(at >= state->dump.size || state->dump.size - at < state->arch->word_size))
		return false;
	*word = state->arch->word_size == 8 ? load_u64(state->dump.data + at, state->big_endian) :
					      load_u32(state->dump.data + at, state->big_endian);
	return true;
}
