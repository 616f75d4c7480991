/* 64-bit Arm. DWARF and perf number its registers alike. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "arch/frames.h"

enum { X19 = 19, FP = 29, LR, SP, PC };

static const struct arch_register registers[] = {
	{ "x0", 0 },   { "x1", 1 },   { "x2", 2 },   { "x3", 3 },   { "x4", 4 },   { "x5", 5 },
	{ "x6", 6 },   { "x7", 7 },   { "x8", 8 },   { "x9", 9 },   { "x10", 10 }, { "x11", 11 },
	{ "x12", 12 }, { "x13", 13 }, { "x14", 14 }, { "x15", 15 }, { "x16", 16 }, { "x17", 17 },
	{ "x18", 18 }, { "x19", 19 }, { "x20", 20 }, { "x21", 21 }, { "x22", 22 }, { "x23", 23 },
	{ "x24", 24 }, { "x25", 25 }, { "x26", 26 }, { "x27", 27 }, { "x28", 28 }, { "x29", 29 },
	{ "lr", 30 },  { "sp", 31 },  { "pc", 32 },
};

static const struct frameless_code frameless[] = {
	{ 0xd503245f, 0xffffffff }, /* bti c */
	{ 0xd503233f, 0xffffff3f }, /* paciasp, pacibsp, autiasp, autibsp */
	{ 0xa9a07bfd, 0xffe07fff }, /* stp x29, x30, [sp, #-N]! */
	{ 0xd65f03c0, 0xffffffff }, /* ret */
	{ 0xd65f0bff, 0xfffffbff }, /* retaa, retab */
	{},
};

static const struct arch_frames frames = {
	.return_register = LR,
	.signs_returns = true,
	.record = FRAME_RECORD_ANYWHERE,
	.frameless = frameless,
	.signal = {
		/* mov x8, #SYS_rt_sigreturn; svc #0 */
		.code = ARCH_BYTES(0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4),
		.is_in_vdso = true,
		.offset = 128 + 176 + 8, /* past siginfo, ucontext's head and the fault address */
		.order = ARCH_BYTES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FP, LR, SP, PC),
	},
};

static const char *const sampled_registers[] = {
	"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	 "x7",	"x8",  "x9",  "x10", "x11",
	"x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
	"x24", "x25", "x26", "x27", "x28", "x29", "lr",	 "sp",	"pc",  NULL,
};

const struct arch arch_arm64 = {
	.name = "arm64",
	.uname_prefixes = (const char *const[]){ "aarch64", "arm64", NULL },
	.compat = &arch_arm,
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.syscalls = &syscalls_arm64,
	.kvm = &kvm_arm64,
	.registers = registers,
	.sampled_registers = sampled_registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = SP,
	.fp = FP,
	.perf_ip = PC,
	.callee_saved = BIT(FP + 1) - BIT(X19),
	.frames = &frames,
};
