/* System calls on arm64. */
#include "arch/syscalls.h"

#include "lib/base/compiler.h"

enum { SP = 31, ORIG_X0 = 34 };

static const char *const names[] = {
#include "arch/arm64/syscalls.inc"
};

const struct arch_syscalls syscalls_arm64 = {
	.names = names,
	.count = ARRAY_SIZE(names),
	.arguments = { ORIG_X0, 1, 2, 3, 4, 5 },
	.sp = SP,
	SYSCALL_ARM_OPEN_FLAGS,
};
