/* System calls on i386. */
#include "arch/syscalls.h"

#include "lib/base/compiler.h"

#define USER32_SEGMENT 0x23

enum { EBP = 4, EBX, ECX = 11, EDX, ESI, EDI, CS = 17, ESP = 19 };

static const char *const names[] = {
#include "arch/i386/syscalls.inc"
};

const struct arch_syscalls syscalls_i386 = {
	.names = names,
	.count = ARRAY_SIZE(names),
	.arguments = { EBX, ECX, EDX, ESI, EDI, EBP },
	.sp = ESP,
	.mark = { CS, 0xffff, USER32_SEGMENT },
	SYSCALL_GENERIC_OPEN_FLAGS,
};
