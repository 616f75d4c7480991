/*
 * Rules from instructions. The input is a byte of choices, a byte that is an offset in the code,
 * and the code.
 */
#include <assert.h>

#include "lib/base/cursor.h"
#include "lib/unwind/code/derive.h"
#include "tests/fuzz/fuzz.h"

#define ADDRESS 0x1000

enum { IS_ARM64 = 1, HAS_START = 2, HAS_END = 4, IS_RETURN = 8, IS_SWITCH = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over(bytes_of(data, size), 0, false);
	uint8_t choices = cursor_u8(&input);
	uint64_t pc = ADDRESS + cursor_u8(&input);
	struct code code = { choices & IS_ARM64 ? &arch_arm64 : &arch_x86_64, cursor_rest(&input),
			     ADDRESS };
	struct rule rule = {};

	code.function_start = choices & HAS_START ? ADDRESS : 0;
	code.function_end = choices & HAS_END ? ADDRESS + code.bytes.size : 0;
	code_follows_call(&code, pc);
	code_has_no_return(&code, pc);
	(choices & IS_SWITCH ? derive_rule_across_switch : derive_rule)(&code, pc,
									choices & IS_RETURN, &rule);
	assert(rule.saved_count <= RULE_SAVED_MAX && rule.cfa_register < code.arch->register_count);
	for (size_t i = 0; i < rule.saved_count; i++)
		assert(rule.saved[i].offset < 0 &&
		       rule.saved[i].number < code.arch->register_count);
	return 0;
}
