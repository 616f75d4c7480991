/* What an instruction does to the flow of control and to registers, alike on each architecture. */
#pragma once

#include "arch/arch.h"
#include "lib/base/bytes.h"

enum flow {
	FLOW_NEXT,
	FLOW_SYSTEM_CALL,
	FLOW_CALL,
	FLOW_BRANCH, /* to the target, or on to the next instruction */

	/* These never go on to the next instruction. */
	FLOW_JUMP,
	FLOW_COMPUTED_JUMP, /* to a case of a switch, or to another function */
	FLOW_RETURN, /* or a jump that can only be to another function, which then returns */
	FLOW_TRAP,
};

/* Registers have their DWARF numbers, and hold 64 bits. */
struct move {
	enum {
		MOVE_COPY, /* reg = other + offset */
		MOVE_LOAD, /* reg = *(other + offset) */
		MOVE_STORE, /* *(other + offset) = reg */
		MOVE_SET, /* reg = offset */
		MOVE_ADD, /* reg += other * offset */
	} kind;
	uint8_t reg, other;
	int32_t offset;
};

/* The moves come first, in order. What a call or a return does to the stack is not among them. */
struct instruction {
	uint8_t size;
	enum flow flow;
	bool is_padding;
	int64_t distance; /* from the instruction to the target that it holds, or 0 */
	struct move moves[3];
	uint8_t move_count;
	uint64_t clobbered; /* a bit for each register that changes in some other way */
};

static inline void instruction_add_move(struct instruction *instruction, struct move move)
{
	instruction->moves[instruction->move_count++] = move;
}

/* False in a build without Zydis. */
extern const bool instruction_has_x86_64;

/* Each decodes the instruction that `code` starts with. False if it is invalid or cut short. */
bool instruction_decode_x86_64(struct bytes code, struct instruction *instruction);
bool instruction_decode_arm64(struct bytes code, struct instruction *instruction);
