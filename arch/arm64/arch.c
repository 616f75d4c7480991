/* 64-bit Arm. DWARF and perf number its registers alike. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "lib/base/compiler.h"

enum { X19 = 19, FP = 29, LR, SP, PC };

static const struct arch_register registers[] = {
	{ "x0", 0 },   { "x1", 1 },   { "x2", 2 },   { "x3", 3 },   { "x4", 4 },   { "x5", 5 },
	{ "x6", 6 },   { "x7", 7 },   { "x8", 8 },   { "x9", 9 },   { "x10", 10 }, { "x11", 11 },
	{ "x12", 12 }, { "x13", 13 }, { "x14", 14 }, { "x15", 15 }, { "x16", 16 }, { "x17", 17 },
	{ "x18", 18 }, { "x19", 19 }, { "x20", 20 }, { "x21", 21 }, { "x22", 22 }, { "x23", 23 },
	{ "x24", 24 }, { "x25", 25 }, { "x26", 26 }, { "x27", 27 }, { "x28", 28 }, { "x29", 29 },
	{ "lr", 30 },  { "sp", 31 },  { "pc", 32 },
};

const struct arch arch_arm64 = {
	.name = "arm64",
	.uname_prefixes = (const char *const[]){ "aarch64", "arm64", NULL },
	.compat = &arch_arm,
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = SP,
	.fp = FP,
	.perf_ip = PC,
	.callee_saved = BIT(FP + 1) - BIT(X19),
};
