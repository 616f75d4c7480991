/* Rules from instructions, on code with no symbols that compilers and tests seldom make. */
#include "lib/unwind/code/derive.h"
#include "tests/support/test.h"

#define START 0x1000

static struct rule after_call(const struct arch *arch, struct bytes bytes, uint64_t offset)
{
	struct rule rule = { .end = STACK_END_NO_CFI };

	derive_rule(&(struct code){ arch, bytes, START }, START + offset, true, &rule);
	return rule;
}

static struct rule after_arm64_call(const uint32_t *words, size_t count, size_t call)
{
	uint8_t bytes[64];

	for (size_t i = 0; i < count; i++)
		store_le32(bytes + 4 * i, words[i]);
	return after_call(&arch_arm64, bytes_of(bytes, 4 * count), 4 * (call + 1));
}

TEST(the_call_that_a_new_thread_makes_is_its_root)
{
	static const uint32_t words[] = {
		0xd2801b88, /* mov x8, #SYS_clone */
		0xd4000001, /* svc #0 */
		0xb4000040, /* cbz x0, past the next */
		0xd65f03c0, /* ret */
		0xa8c103e1, /* ldp x1, x0, [sp], #16 */
		0xd63f0020, /* blr x1 */
		0xd2800ba8, /* mov x8, #SYS_exit */
		0xd4000001, /* svc #0 */
		0xd61f0020, /* br x1, which is another function's */
	};

	CHECK_EQUAL(STACK_END_ROOT, after_arm64_call(words, ARRAY_SIZE(words), 5).end);
}

TEST(a_large_frame_that_never_returns_is_found_from_its_start)
{
	static const uint32_t words[] = {
		0xd65f03c0, /* ret, of the function before */
		0xd289c40c, /* mov x12, #20000 */
		0xcb2c63ff, /* sub sp, sp, x12 */
		0xa9007bfd, /* stp x29, x30, [sp] */
		0xd63f0000, /* blr x0 */
		0xf81f0ffe, /* str x30, [sp, #-16]!, of the function after */
		0xf84107fe, /* ldr x30, [sp], #16 */
		0xd65f03c0, /* ret */
	};
	struct rule rule = after_arm64_call(words, ARRAY_SIZE(words), 4);

	CHECK_EQUAL(RULE_DERIVED, rule.method);
	CHECK_EQUAL(STACK_END_NO_CFI, rule.end);
	CHECK_EQUAL(20000, rule.cfa_offset);
	CHECK_EQUAL(8 - 20000, rule_slot(&rule, rule.return_register)->offset);
}

TEST(a_stack_that_a_loop_has_grown_gives_no_rule)
{
	static const uint32_t words[] = {
		0xf81f0ffe, /* str x30, [sp, #-16]! */
		0xd14007ff, /* sub sp, sp, #4096 */
		0xb5ffffe0, /* cbnz x0, the one before */
		0xd63f0000, /* blr x0 */
		0xd4200000, /* brk #0 */
	};
	struct rule rule = after_arm64_call(words, ARRAY_SIZE(words), 3);

	CHECK_EQUAL(RULE_NONE, rule.method);
	CHECK_EQUAL(STACK_END_NO_CFI, rule.end);
}

TEST(a_call_that_never_returns_does_not_borrow_the_next_function)
{
	static const uint8_t bytes[] = {
		0x53, /* push %rbx */
		0x48, 0x83, 0xec, 0x20, /* sub $32, %rsp */
		0xff, 0xd7, /* call *%rdi */
		0x31, 0xc0, /* xor %eax, %eax, of the function after */
		0xc3, /* ret */
	};
	struct rule rule = after_call(&arch_x86_64, bytes_of(bytes, sizeof(bytes)), 7);

	CHECK_EQUAL(code_can_be_decoded(&arch_x86_64) ? 48 : 0, rule.cfa_offset);
}
