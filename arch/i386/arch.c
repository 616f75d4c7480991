/* 32-bit x86, with the DWARF numbers of the System V psABI. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "lib/base/compiler.h"

enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP };

static const struct arch_register registers[] = {
	[EAX] = { "ax", 0 }, [ECX] = { "cx", 2 }, [EDX] = { "dx", 3 },
	[EBX] = { "bx", 1 }, [ESP] = { "sp", 7 }, [EBP] = { "bp", 6 },
	[ESI] = { "si", 4 }, [EDI] = { "di", 5 }, [EIP] = { "ip", 8 },
};

const struct arch arch_i386 = {
	.name = "i386",
	.uname_prefixes = (const char *const[]){ "i386", "i486", "i586", "i686", NULL },
	.elf_machine = EM_386,
	.word_size = 4,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = ESP,
	.fp = EBP,
	.perf_ip = 8,
	.callee_saved = BIT(EBX) | BIT(EBP) | BIT(ESI) | BIT(EDI),
};
