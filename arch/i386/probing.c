/* Probes on 32-bit x86, whose programs pass all arguments on the stack. */
#include "arch/probing.h"

#include <stddef.h>

static const struct saved_register pt_regs[] = {
	{ "bx", 0 },  { "cx", 4 },  { "dx", 8 },     { "si", 12 }, { "di", 16 }, { "bp", 20 },
	{ "ax", 24 }, { "ds", 28 }, { "es", 32 },    { "fs", 36 }, { "gs", 40 }, { "orig_ax", 44 },
	{ "ip", 48 }, { "cs", 52 }, { "flags", 56 }, { "sp", 60 }, { "ss", 64 }, { NULL, 0 },
};

const struct arch_probing probing_i386 = {
	.arch = &arch_i386,
	.pt_regs = pt_regs,
	.arguments = (const char *const[]){ NULL },
	.result = "ax",
	.ip = "ip",
};
