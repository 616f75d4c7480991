/* System calls on 32-bit Arm, with the EABI. */
#include "arch/syscalls.h"

#include "lib/base/compiler.h"

#define PSTATE_AARCH32 0x10

enum { SP = 13, PSTATE = 33, ORIG_R0 };

static const char *const names[] = {
#include "arch/arm/syscalls.inc"
};

const struct arch_syscalls syscalls_arm = {
	.names = names,
	.count = ARRAY_SIZE(names),
	.arguments = { ORIG_R0, 1, 2, 3, 4, 5 },
	.sp = SP,
	.aligns_pairs = true,
	.mark = { PSTATE, PSTATE_AARCH32, PSTATE_AARCH32 },
	SYSCALL_ARM_OPEN_FLAGS,
};
