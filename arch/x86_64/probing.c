/* Probes on x86-64. */
#include "arch/probing.h"

#include <stddef.h>

static const struct saved_register pt_regs[] = {
	{ "r15", 0 },	    { "r14", 8 },  { "r13", 16 }, { "r12", 24 },    { "bp", 32 },
	{ "bx", 40 },	    { "r11", 48 }, { "r10", 56 }, { "r9", 64 },	    { "r8", 72 },
	{ "ax", 80 },	    { "cx", 88 },  { "dx", 96 },  { "si", 104 },    { "di", 112 },
	{ "orig_ax", 120 }, { "ip", 128 }, { "cs", 136 }, { "flags", 144 }, { "sp", 152 },
	{ "ss", 160 },	    { NULL, 0 },
};

const struct arch_probing probing_x86_64 = {
	.arch = &arch_x86_64,
	.pt_regs = pt_regs,
	.arguments = (const char *const[]){ "di", "si", "dx", "cx", "r8", "r9", NULL },
	.result = "ax",
	.ip = "ip",
};
