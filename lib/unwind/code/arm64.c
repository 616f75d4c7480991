/* What arm64 instructions do to registers and the stack, by the Arm manual's index of encodings. */
#include "lib/unwind/code/instruction.h"

/* Number 31 is the stack pointer in some fields, and in the others a register that reads as 0. */
enum { LR = 30, SP = 31, ZERO = 31 };

#define NOP 0xd503201f

static uint32_t field(uint32_t word, unsigned int low, unsigned int width)
{
	return word >> low & ((1U << width) - 1);
}

static int32_t signed_field(uint32_t word, unsigned int low, unsigned int width)
{
	return (int32_t)(word << (32 - low - width)) >> (32 - width);
}

static uint8_t register_at(uint32_t word, unsigned int low)
{
	return (uint8_t)field(word, low, 5);
}

static void clobber(struct instruction *out, uint8_t reg)
{
	if (reg != ZERO)
		out->clobbered |= BIT(reg);
}

static void decode_branch(uint32_t word, struct instruction *out)
{
	uint8_t target = register_at(word, 5);

	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		out->flow = field(word, 31, 1) ? FLOW_CALL : FLOW_JUMP;
		out->distance = 4 * (int64_t)signed_field(word, 0, 26);
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
		out->flow = FLOW_BRANCH; /* b.cond, cbz, cbnz */
		out->distance = 4 * (int64_t)signed_field(word, 5, 19);
	} else if ((word & 0x7e000000) == 0x36000000) { /* tbz, tbnz */
		out->flow = FLOW_BRANCH;
		out->distance = 4 * (int64_t)signed_field(word, 5, 14);
	} else if ((word & 0xfee00000) == 0xd6200000) { /* blr, also with authentication */
		out->flow = FLOW_CALL;
	} else if ((word & 0xfe000000) == 0xd6000000) { /* br, ret, retaa; stubs use x16 and x17 */
		out->flow = target == LR || target == ZERO || target == 16 || target == 17 ?
				    FLOW_RETURN :
				    FLOW_COMPUTED_JUMP;
	} else if ((word & 0xff000000) == 0xd4000000) { /* svc, or else brk and its like */
		out->flow = (word & 0x00e0001f) == 1 ? FLOW_SYSTEM_CALL : FLOW_TRAP;
	} else if ((word & 0xffe00000) == 0xd5200000) { /* mrs */
		clobber(out, register_at(word, 0));
	}
	out->is_padding = word == NOP;
}

static void decode_with_immediate(uint32_t word, struct instruction *out)
{
	uint8_t to = register_at(word, 0), from = register_at(word, 5);

	if ((word & 0xbf800000) == 0x91000000) { /* add, sub */
		int32_t number = (int32_t)(field(word, 10, 12) << 12 * field(word, 22, 1));

		instruction_add_move(out, (struct move){ MOVE_COPY, to, from,
							 field(word, 30, 1) ? -number : number });
	} else if ((word & 0x7fe00000) == 0x52800000 && to != ZERO) { /* movz, with no shift */
		instruction_add_move(out, (struct move){ MOVE_SET, to, to,
							 (int32_t)field(word, 5, 16) });
	} else if ((word & 0x1f800000) == 0x12000000 && field(word, 29, 2) != 3) {
		out->clobbered = BIT(to); /* and, orr and eor may write the stack pointer */
	} else {
		clobber(out, to);
	}
}

static void decode_with_registers(uint32_t word, struct instruction *out)
{
	uint8_t to = register_at(word, 0), from = register_at(word, 5);
	uint8_t second = register_at(word, 16);

	if ((word & 0xffe0ffe0) == 0xaa0003e0 && to != ZERO && second != ZERO) { /* mov */
		instruction_add_move(out, (struct move){ MOVE_COPY, to, second });
	} else if ((word & 0xbfe0fc00) == 0x8b206000 && to == from && second != ZERO) {
		/* add and sub, in the form that can name the stack pointer */
		instruction_add_move(out, (struct move){ MOVE_ADD, to, second,
							 field(word, 30, 1) ? -1 : 1 });
	} else if ((word & 0x3fe00000) == 0x0b200000) {
		out->clobbered = BIT(to);
	} else if ((word & 0x1fe00000) != 0x1a400000) { /* all but ccmp and ccmn */
		clobber(out, to);
	}
}

/* A load or store of one or two registers, and how it changes its base register. */
struct transfer {
	bool is_load, is_pair;
	bool is_plain; /* of 64 bits, at a constant offset */
	int32_t offset, base_change;
};

static struct transfer transfer_of(uint32_t word)
{
	bool is_vector = field(word, 26, 1);
	uint32_t size = field(word, 30, 2);

	if ((word & 0x38000000) == 0x28000000) { /* ldp, stp */
		int32_t offset = signed_field(word, 15, 7) * (4 << (is_vector ? size : size / 2));
		uint32_t indexing = field(word, 23, 2);

		return (struct transfer){ field(word, 22, 1), true, size == 2,
					  indexing == 1 ? 0 : offset, indexing & 1 ? offset : 0 };
	}

	struct transfer single = { field(word, 22, 2), false, size == 3 && !field(word, 23, 1) };

	if ((word & 0x3b000000) == 0x39000000) { /* with a scaled offset */
		single.offset = (int32_t)field(word, 10, 12) * 8;
	} else if ((word & 0x3b200000) == 0x38000000) { /* with an offset in bytes */
		int32_t offset = signed_field(word, 12, 9);
		uint32_t indexing = field(word, 10, 2);

		single.offset = indexing == 1 ? 0 : offset;
		single.base_change = indexing & 1 ? offset : 0;
	} else { /* a literal, an index register, an atomic operation... */
		single.is_load |= (word & 0x3b000000) == 0x18000000;
		single.is_plain = false;
	}
	if (size == 3 && field(word, 22, 2) == 2) /* prfm */
		single.is_load = false;
	return single;
}

static void decode_transfer(uint32_t word, struct instruction *out)
{
	struct transfer transfer = transfer_of(word);
	uint8_t base = register_at(word, 5);

	for (int i = 0; !field(word, 26, 1) && i <= transfer.is_pair; i++) {
		uint8_t reg = register_at(word, i ? 10 : 0);

		if (transfer.is_plain && reg != ZERO)
			instruction_add_move(out, (struct move){
							  transfer.is_load ? MOVE_LOAD : MOVE_STORE,
							  reg, base, transfer.offset + 8 * i });
		else if (transfer.is_load)
			clobber(out, reg);
	}
	if (transfer.base_change)
		instruction_add_move(out,
				     (struct move){ MOVE_COPY, base, base, transfer.base_change });
	if ((word & 0xbe800000) == 0x0c800000) /* ld1, st1 and their like, moving the base on */
		out->clobbered |= BIT(base);
}

bool instruction_decode_arm64(struct bytes code, struct instruction *instruction)
{
	if (code.size < 4)
		return false;

	uint32_t word = load_le32(code.data);

	*instruction = (struct instruction){ .size = 4 };
	if (!field(word, 16, 16)) /* udf */
		*instruction = (struct instruction){ 4, FLOW_TRAP, .is_padding = true };
	else if ((word & 0x1c000000) == 0x14000000)
		decode_branch(word, instruction);
	else if ((word & 0x1c000000) == 0x10000000)
		decode_with_immediate(word, instruction);
	else if ((word & 0xffff0000) == 0xdac10000) /* pac, aut and xpac keep the address */
		return true;
	else if ((word & 0x0e000000) == 0x0a000000)
		decode_with_registers(word, instruction);
	else if ((word & 0x0a000000) == 0x08000000)
		decode_transfer(word, instruction);
	else if ((word & 0xffa0f800) == 0x04205000) /* addvl and addpl, by the size of a vector */
		instruction->clobbered = BIT(register_at(word, 0));
	else if ((word & 0x7f26fc00) == 0x1e200000 || (word & 0x7f27fc00) == 0x1e260000 ||
		 (word & 0xbfe0ec00) == 0x0e002c00) /* fcvtzs, fmov and umov, from a vector */
		clobber(instruction, register_at(word, 0));
	return true;
}
