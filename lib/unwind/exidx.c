/* Runs the unwind instructions of the Exception Handling ABI for the Arm Architecture. */
#include "lib/unwind/exidx.h"

#include "lib/base/cursor.h"

#define CANNOT_UNWIND 1
#define IS_COMPACT BIT(31)
#define FINISH 0xb0

enum { R4 = 4, SP = 13, LR, PC };

struct program {
	uint8_t bytes[3 + 4 * UINT8_MAX];
	size_t size;
};

static struct cursor words_at(const struct exidx *exidx, uint32_t vaddr)
{
	struct cursor cursor = cursor_over(exidx->segment, 0, exidx->big_endian);

	cursor_skip(&cursor, vaddr - exidx->segment_vaddr);
	return cursor;
}

static uint32_t word_at(const struct exidx *exidx, uint32_t vaddr)
{
	struct cursor cursor = words_at(exidx, vaddr);

	return cursor_u32(&cursor);
}

/* Where a word points that holds a signed offset of 31 bits from itself. */
static uint32_t follow(const struct exidx *exidx, uint32_t vaddr)
{
	return vaddr + (uint32_t)((int32_t)(word_at(exidx, vaddr) << 1) >> 1);
}

/* How many entries start at or before the address. */
static uint32_t entries_up_to(const struct exidx *exidx, uint32_t vaddr)
{
	uint32_t low = 0, high = exidx->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if ((follow(exidx, exidx->index_vaddr + middle * EXIDX_ENTRY_SIZE) & ~1U) <= vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void take_low_bytes(struct program *program, uint32_t word, unsigned int count)
{
	while (count--)
		program->bytes[program->size++] = (uint8_t)(word >> 8 * count);
}

static bool find_program(const struct exidx *exidx, uint32_t vaddr, struct program *program)
{
	uint32_t count = entries_up_to(exidx, vaddr);
	uint32_t at = exidx->index_vaddr + count * EXIDX_ENTRY_SIZE - 4;
	uint32_t word = word_at(exidx, at);

	if (!count || word == CANNOT_UNWIND)
		return false;

	struct cursor words = words_at(exidx, word & IS_COMPACT ? at : follow(exidx, at));
	uint8_t more = 0;

	word = cursor_u32(&words);
	program->size = 0;
	if (!(word & IS_COMPACT)) {
		/* It points to a personality routine. GCC's and LLVM's all have this layout. */
		word = cursor_u32(&words);
		more = (uint8_t)(word >> 24);
		take_low_bytes(program, word, 3);
	} else if (word >> 24 == 0x80) {
		take_low_bytes(program, word, 3);
	} else if (word >> 24 <= 0x82) {
		more = (uint8_t)(word >> 16);
		take_low_bytes(program, word, 2);
	} else {
		return false;
	}
	while (more--)
		take_low_bytes(program, cursor_u32(&words), 4);
	return !words.failed;
}

bool exidx_covers(const struct exidx *exidx, uint32_t vaddr)
{
	struct program program;

	return find_program(exidx, vaddr, &program);
}

static enum stack_end grow(struct unwind_state *state, uint64_t size)
{
	state->registers.values[SP] = (uint32_t)(state->registers.values[SP] + size);
	return STEP_TAKEN;
}

static enum stack_end pop(struct unwind_state *state, uint64_t mask)
{
	struct registers *registers = &state->registers;
	uint64_t at = registers->values[SP];

	grow(state, 4 * (uint64_t)__builtin_popcountll(mask));
	registers->known |= mask;
	for (uint64_t left = mask; left; left &= left - 1, at += 4)
		if (!unwind_read(state, at, &registers->values[__builtin_ctzll(left)]))
			return at < state->dump_start ? STACK_END_BAD_CFI :
							STACK_END_DUMP_TOO_SHORT;
	return mask ? STEP_TAKEN : STACK_END_NO_CFI;
}

static enum stack_end execute(struct unwind_state *state, uint8_t op, struct cursor *operands)
{
	uint64_t low = op & 7;

	switch (op) {
	case 0x00 ... 0x3f: return grow(state, 4 * (op + 1ULL));
	case 0x40 ... 0x7f: return grow(state, -4 * ((op & 0x3f) + 1ULL));
	case 0x80 ... 0x8f: return pop(state, ((op & 0xfULL) << 8 | cursor_u8(operands)) << R4);
	case 0x90 ... 0x9f:
		if (!unwind_knows(state, op & 0xf))
			return STACK_END_BAD_CFI;
		state->registers.values[SP] = state->registers.values[op & 0xf];
		return STEP_TAKEN;
	case 0xa0 ... 0xaf: return pop(state, (BIT(low + 1) - 1) << R4 | (op & 8 ? BIT(LR) : 0));
	case 0xb1: return pop(state, cursor_u8(operands) & 0xf);
	case 0xb2: return grow(state, 0x204 + 4 * cursor_varint(operands));

	/* Floating-point and coprocessor registers, which only take room. */
	case 0xb3: return grow(state, 8 * ((cursor_u8(operands) & 0xf) + 1ULL) + 4);
	case 0xb8 ... 0xbf: return grow(state, 8 * (low + 1) + 4);
	case 0xc0 ... 0xc5:
	case 0xd0 ... 0xd7: return grow(state, 8 * (low + 1));
	case 0xc6:
	case 0xc8:
	case 0xc9: return grow(state, 8 * ((cursor_u8(operands) & 0xf) + 1ULL));
	case 0xc7: return grow(state, 4 * (uint64_t)__builtin_popcount(cursor_u8(operands) & 0xf));
	default: return STACK_END_BAD_CFI;
	}
}

enum stack_end exidx_step(const struct exidx *exidx, uint32_t vaddr, struct unwind_state *state)
{
	struct registers *registers = &state->registers;
	struct program program;

	if (!find_program(exidx, vaddr, &program))
		return STACK_END_NO_CFI;

	struct cursor code = cursor_over(bytes_of(program.bytes, program.size), 0, false);

	registers->known &= ~BIT(PC);
	while (cursor_left(&code) && *code.at != FINISH) {
		enum stack_end end = execute(state, cursor_u8(&code), &code);

		if (end)
			return end;
	}

	/* Only a signal trampoline restores the program counter itself. */
	state->pc_is_return = !unwind_knows(state, PC);
	if (code.failed || !unwind_knows(state, state->pc_is_return ? LR : PC))
		return STACK_END_BAD_CFI;
	state->pc = registers->values[state->pc_is_return ? LR : PC];

	/* The tables describe a function's body, and mislead in its prologue and epilogue. */
	return !state->pc || unwind_returns_to_code(state, state->pc) ? STEP_TAKEN :
									STACK_END_BAD_CFI;
}

struct exidx exidx_of_binary(const struct binary *binary)
{
	GElf_Phdr header;

	if (!binary->arch->frames->has_exidx)
		return (struct exidx){};
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++) {
		if (header.p_type != PT_ARM_EXIDX)
			continue;
		vector_for_each(segment, &binary->segments)
			if (header.p_vaddr - segment->vaddr < segment->size)
				return (struct exidx){
					.segment = binary_bytes(binary, segment->offset),
					.segment_vaddr = (uint32_t)segment->vaddr,
					.index_vaddr = (uint32_t)header.p_vaddr,
					.count = (uint32_t)header.p_filesz / EXIDX_ENTRY_SIZE,
					.big_endian = binary->file->header.e_ident[EI_DATA] ==
						      ELFDATA2MSB,
				};
	}
	return (struct exidx){};
}
