/* System calls on x86-64. */
#include "arch/syscalls.h"

#include "lib/base/compiler.h"

enum { R10 = 7, R9, R8, RDX = 12, RSI, RDI, RSP = 19 };

static const char *const names[] = {
#include "arch/x86_64/syscalls.inc"
};

const struct arch_syscalls syscalls_x86_64 = {
	.names = names,
	.count = ARRAY_SIZE(names),
	.arguments = { RDI, RSI, RDX, R10, R8, R9 },
	.sp = RSP,
	SYSCALL_GENERIC_OPEN_FLAGS,
};
