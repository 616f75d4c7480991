/* Unwind instructions of 32-bit Arm, against the meanings that its Exception Handling ABI gives. */
#include "lib/unwind/exidx.h"
#include "tests/support/test.h"

enum { R4 = 4, R7 = 7, SP = 13, LR };
enum { TABLES = 0x1000, FUNCTION = 0x2000, STACK = 0x80000, WORDS = 512 };

/* Word N of the stack is this, which is also a return address. */
#define WORD(n) (FUNCTION + 0x100 + 4 * (n))

/* Runs an index entry, after which come the words that it may point to. */
static enum stack_end run(struct unwind_state *state, uint32_t entry, uint32_t first,
			  uint32_t second, uint32_t third)
{
	static uint32_t stack[WORDS];
	uint32_t words[] = { htole32(FUNCTION - TABLES), htole32(entry), htole32(first),
			     htole32(second), htole32(third) };
	struct exidx exidx = { bytes_of(words, sizeof(words)), TABLES, TABLES, 1 };
	struct object object = {};
	struct space space = {};

	for (size_t i = 0; i < WORDS; i++)
		stack[i] = htole32(WORD(i));
	space_map(&space, &(struct mapping){ FUNCTION, WORD(WORDS), 0, &object, true });
	*state = (struct unwind_state){
		.arch = &arch_arm,
		.space = &space,
		.code_mask = UINT32_MAX,
		.dump_start = STACK,
		.dump = bytes_of(stack, sizeof(stack)),
		.registers = { { [R7] = STACK + 40, [SP] = STACK, [LR] = FUNCTION + 8 },
			       BIT(R7) | BIT(SP) | BIT(LR) },
	};

	enum stack_end end = exidx_step(&exidx, FUNCTION, state);

	space_deinit(&space);
	state->space = NULL;
	return end;
}

TEST(each_instruction_moves_the_stack_pointer_by_its_size)
{
	static const struct {
		uint32_t instructions, size;
	} rows[] = {
		{ 0xb0b0b0, 0 },	 { 0x00b0b0, 4 },	   { 0x3f3fb0, 512 },
		{ 0x0341b0, 8 },	 { 0xb203b0, 0x204 + 12 }, { 0xb312b0, 3 * 8 + 4 },
		{ 0xb9b0b0, 2 * 8 + 4 }, { 0xc984b0, 5 * 8 },	   { 0xc800b0, 8 },
		{ 0xd2b0b0, 3 * 8 },	 { 0xb105b0, 8 },	   { 0xa2b0b0, 12 },
		{ 0x97b0b0, 40 },	 { 0xc703b0, 8 },	   { 0xb03f3f, 0 },
	};
	struct unwind_state state;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		CHECK_EQUAL(STEP_TAKEN, run(&state, 0x80000000 | rows[i].instructions, 0, 0, 0));
		CHECK_EQUAL(STACK + rows[i].size, unwind_sp(&state));
		CHECK_EQUAL(FUNCTION + 8, state.pc);
	}
}

TEST(registers_are_popped_lowest_first)
{
	struct unwind_state state;

	CHECK_EQUAL(STEP_TAKEN, run(&state, 0x80018409, 0, 0, 0)); /* skip 8; pop {r4, r7, lr} */
	CHECK_EQUAL(WORD(2), state.registers.values[R4]);
	CHECK_EQUAL(WORD(3), state.registers.values[R7]);
	CHECK_EQUAL(WORD(4), state.pc);
}

TEST(long_entries_and_those_with_a_personality_routine_are_read)
{
	struct unwind_state state;

	CHECK_EQUAL(STEP_TAKEN, run(&state, 4, 0x81010000, 0x00a8b0b0, 0));
	CHECK_EQUAL(WORD(4), state.pc);
	CHECK_EQUAL(STEP_TAKEN, run(&state, 4, 0x100, 0x01000000, 0x00a8b0b0));
	CHECK_EQUAL(WORD(5), state.pc);
}

TEST(what_cannot_be_unwound_says_why)
{
	struct unwind_state state;

	CHECK_EQUAL(STACK_END_NO_CFI, run(&state, 1, 0, 0, 0));
	CHECK_EQUAL(STACK_END_NO_CFI, run(&state, 0x808000b0, 0, 0, 0));
	CHECK_EQUAL(STACK_END_BAD_CFI, run(&state, 0x80ffb0b0, 0, 0, 0));
	CHECK_EQUAL(STACK_END_DUMP_TOO_SHORT, run(&state, 4, 0x8101b2ff, 0x07a8b0b0, 0));
}
