/* 64-bit IBM Z, with the DWARF numbers of its ELF ABI. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "arch/frames.h"

enum { R6 = 6, R11 = 11, R14 = 14, R15, F8 = 24, PERF_PC = 33 };

/* Leaf functions save general registers in floating-point ones. */
static const struct arch_register registers[] = {
	{ "r0", 0 },	{ "r1", 1 },	{ "r2", 2 },	{ "r3", 3 },   { "r4", 4 },
	{ "r5", 5 },	{ "r6", 6 },	{ "r7", 7 },	{ "r8", 8 },   { "r9", 9 },
	{ "r10", 10 },	{ "r11", 11 },	{ "r12", 12 },	{ "r13", 13 }, { "r14", 14 },
	{ "r15", 15 },	{ "fp0", 16 },	{ "fp2", 18 },	{ "fp4", 20 }, { "fp6", 22 },
	{ "fp1", 17 },	{ "fp3", 19 },	{ "fp5", 21 },	{ "fp7", 23 }, { "fp8", 24 },
	{ "fp10", 26 }, { "fp12", 28 }, { "fp14", 30 }, { "fp9", 25 }, { "fp11", 27 },
	{ "fp13", 29 }, { "fp15", 31 },
};

static const struct arch_frames frames = {
	.return_register = R14,
	.cfa_bias = 160,
};

static const char *const sampled_registers[] = {
	"R0",  "R1",  "R2",   "R3",   "R4",   "R5",   "R6",   "R7",   "R8",   "R9",  "R10", "R11",
	"R12", "R13", "R14",  "R15",  "FP0",  "FP1",  "FP2",  "FP3",  "FP4",  "FP5", "FP6", "FP7",
	"FP8", "FP9", "FP10", "FP11", "FP12", "FP13", "FP14", "FP15", "MASK", "PC",  NULL,
};

const struct arch arch_s390x = {
	.name = "s390x",
	.uname_prefixes = (const char *const[]){ "s390", NULL },
	.elf_machine = EM_S390,
	.word_size = 8,
	.syscalls = &syscalls_s390x,
	.registers = registers,
	.sampled_registers = sampled_registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = R15,
	.fp = R11,
	.perf_ip = PERF_PC,
	.callee_saved = (BIT(R14) - BIT(R6)) | 0xffULL << F8,
	.frames = &frames,
};
