/* Probes on 64-bit Arm. */
#include "arch/probing.h"

#include <stddef.h>

static const struct saved_register pt_regs[] = {
	{ "x0", 0 },	{ "x1", 8 },	{ "x2", 16 },	{ "x3", 24 },	   { "x4", 32 },
	{ "x5", 40 },	{ "x6", 48 },	{ "x7", 56 },	{ "x8", 64 },	   { "x9", 72 },
	{ "x10", 80 },	{ "x11", 88 },	{ "x12", 96 },	{ "x13", 104 },	   { "x14", 112 },
	{ "x15", 120 }, { "x16", 128 }, { "x17", 136 }, { "x18", 144 },	   { "x19", 152 },
	{ "x20", 160 }, { "x21", 168 }, { "x22", 176 }, { "x23", 184 },	   { "x24", 192 },
	{ "x25", 200 }, { "x26", 208 }, { "x27", 216 }, { "x28", 224 },	   { "x29", 232 },
	{ "x30", 240 }, { "sp", 248 },	{ "pc", 256 },	{ "pstate", 264 }, { "lr", 240 },
	{ NULL, 0 },
};

const struct arch_probing probing_arm64 = {
	.arch = &arch_arm64,
	.pt_regs = pt_regs,
	.arguments = (const char *const[]){ "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", NULL },
	.result = "x0",
	.ip = "pc",
};
