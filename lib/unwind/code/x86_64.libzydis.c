/* What x86-64 instructions do to registers and the stack. */
#include <Zydis/Zydis.h>

#include "lib/unwind/code/instruction.h"

enum { RAX = 0, RBP = 6, RSP = 7, NO_REGISTER = 0xff };

const bool instruction_has_x86_64 = true;

/* Of a whole general register. */
static uint8_t dwarf_number(ZydisRegister reg)
{
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };

	return reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15 ?
		       numbers[reg - ZYDIS_REGISTER_RAX] :
		       NO_REGISTER;
}

static uint8_t register_of(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? dwarf_number(operand->reg.value) :
							      NO_REGISTER;
}

/* The register of an address that is one register and a constant. */
static uint8_t base_of(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !operand->mem.index &&
			       operand->mem.segment != ZYDIS_REGISTER_FS &&
			       operand->mem.segment != ZYDIS_REGISTER_GS ?
		       dwarf_number(operand->mem.base) :
		       NO_REGISTER;
}

/* Says whether it did, which it cannot if either is no whole register. */
static bool add_move(struct instruction *out, int kind, uint8_t reg, uint8_t other, int64_t offset)
{
	if (reg == NO_REGISTER || other == NO_REGISTER || offset != (int32_t)offset)
		return false;
	instruction_add_move(out, (struct move){ kind, reg, other, (int32_t)offset });
	return true;
}

static bool add_push(struct instruction *out, uint8_t reg)
{
	add_move(out, MOVE_STORE, reg, RSP, -8);
	return add_move(out, MOVE_COPY, RSP, RSP, -8);
}

static bool add_pop(struct instruction *out, uint8_t reg)
{
	add_move(out, MOVE_COPY, RSP, RSP, 8);
	add_move(out, MOVE_LOAD, reg, RSP, -8);
	return true;
}

/* False if moves cannot say all that it does to registers. */
static bool add_moves(struct instruction *out, const ZydisDecodedInstruction *in,
		      const ZydisDecodedOperand operands[])
{
	const ZydisDecodedOperand *to = &operands[0], *from = &operands[1];
	uint8_t reg = register_of(to);
	int sign = in->mnemonic == ZYDIS_MNEMONIC_SUB ? -1 : 1;

	if (in->mnemonic == ZYDIS_MNEMONIC_MOV && to->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	    to->reg.value == ZYDIS_REGISTER_EAX && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return add_move(out, MOVE_SET, RAX, RAX, (uint32_t)from->imm.value.u);
	if (in->operand_width != 64)
		return false;
	switch (in->mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFQ: return add_push(out, reg);
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFQ: return add_pop(out, reg);
	case ZYDIS_MNEMONIC_LEAVE:
		return add_move(out, MOVE_COPY, RSP, RBP, 0) && add_pop(out, RBP);
	case ZYDIS_MNEMONIC_LEA:
		return add_move(out, MOVE_COPY, reg, base_of(from), from->mem.disp.value);
	case ZYDIS_MNEMONIC_MOV:
		return add_move(out, MOVE_COPY, reg, register_of(from), 0) ||
		       add_move(out, MOVE_LOAD, reg, base_of(from), from->mem.disp.value) ||
		       add_move(out, MOVE_STORE, register_of(from), base_of(to),
				to->mem.disp.value);
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		return from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
		       add_move(out, MOVE_COPY, reg, reg, sign * from->imm.value.s);
	default: return false;
	}
}

static uint64_t registers_written(const ZydisDecodedInstruction *in,
				  const ZydisDecodedOperand operands[])
{
	uint64_t written = 0;

	for (const ZydisDecodedOperand *each = operands; each < operands + in->operand_count;
	     each++) {
		if (each->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    !(each->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;

		uint8_t number = dwarf_number(
			ZydisRegisterGetLargestEnclosing(in->machine_mode, each->reg.value));

		written |= number == NO_REGISTER ? 0 : BIT(number);
	}
	return written;
}

static enum flow flow_of(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *target)
{
	switch (in->mnemonic) {
	case ZYDIS_MNEMONIC_CALL: return FLOW_CALL;
	case ZYDIS_MNEMONIC_SYSCALL: return FLOW_SYSTEM_CALL;
	/* A return that drops arguments leaves a stack pointer that no rule expects. */
	case ZYDIS_MNEMONIC_RET:
		return in->operand_count_visible ? FLOW_COMPUTED_JUMP : FLOW_RETURN;
	case ZYDIS_MNEMONIC_JMP:
		if (target->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			return FLOW_JUMP;
		return target->type == ZYDIS_OPERAND_TYPE_MEMORY &&
				       target->mem.base == ZYDIS_REGISTER_RIP ?
			       FLOW_RETURN :
			       FLOW_COMPUTED_JUMP;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2: return FLOW_TRAP;
	default: return in->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
	}
}

bool instruction_decode_x86_64(struct bytes code, struct instruction *instruction)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction in;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &in, operands)))
		return false;
	*instruction = (struct instruction){
		.size = in.length,
		.flow = flow_of(&in, &operands[0]),
		.is_padding = in.mnemonic == ZYDIS_MNEMONIC_NOP ||
			      in.mnemonic == ZYDIS_MNEMONIC_INT3,
		.distance = in.raw.imm[0].is_relative ? in.length + in.raw.imm[0].value.s : 0,
	};
	if (instruction->flow == FLOW_NEXT && !add_moves(instruction, &in, operands))
		instruction->clobbered = registers_written(&in, operands);
	return true;
}
