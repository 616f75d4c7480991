/* Arm's unwind tables. The input is the index, what that points to, and the stack too. */
#include "lib/unwind/exidx.h"
#include "tests/fuzz/fuzz.h"

#define ENTRIES 4
#define STACK 0x8000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct exidx exidx = { .segment = bytes_of(data, size), .count = ENTRIES };
	struct space space = {};

	for (uint32_t vaddr = 0x100; vaddr <= 0x100 * ENTRIES; vaddr += 0x100) {
		struct unwind_state state = { .arch = &arch_arm,
					      .space = &space,
					      .dump_start = STACK,
					      .dump = exidx.segment,
					      .registers.known = 0xffff };

		state.registers.values[arch_arm.sp] = STACK;
		exidx_step(&exidx, vaddr, &state);
	}
	return 0;
}
