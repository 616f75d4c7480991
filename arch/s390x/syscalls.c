/* System calls on s390x. */
#include "arch/syscalls.h"

#include "lib/base/compiler.h"

enum { R0 = 3, ORIG_R2 = 19 };

static const char *const names[] = {
#include "arch/s390x/syscalls.inc"
};

const struct arch_syscalls syscalls_s390x = {
	.names = names,
	.count = ARRAY_SIZE(names),
	.arguments = { ORIG_R2, R0 + 3, R0 + 4, R0 + 5, R0 + 6, R0 + 7 },
	.sp = R0 + 15,
	SYSCALL_GENERIC_OPEN_FLAGS,
};
