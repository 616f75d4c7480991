/* x86-64, with the DWARF numbers of the System V psABI. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "lib/base/compiler.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

static const struct arch_register registers[] = {
	[RAX] = { "ax", 0 },   [RDX] = { "dx", 3 },   [RCX] = { "cx", 2 },   [RBX] = { "bx", 1 },
	[RSI] = { "si", 4 },   [RDI] = { "di", 5 },   [RBP] = { "bp", 6 },   [RSP] = { "sp", 7 },
	[R8] = { "r8", 16 },   [R9] = { "r9", 17 },   [R10] = { "r10", 18 }, [R11] = { "r11", 19 },
	[R12] = { "r12", 20 }, [R13] = { "r13", 21 }, [R14] = { "r14", 22 }, [R15] = { "r15", 23 },
	[RIP] = { "ip", 8 },
};

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.uname_prefixes = (const char *const[]){ "x86_64", "amd64", NULL },
	.compat = &arch_i386,
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = RSP,
	.fp = RBP,
	.perf_ip = 8,
	.callee_saved = BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15),
};
