/* 32-bit Arm. DWARF and perf number its registers alike, under a 64-bit kernel too. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "arch/frames.h"

enum { R4 = 4, FP = 11, IP, SP, LR, PC };

static const struct arch_register registers[] = {
	{ "r0", 0 },  { "r1", 1 },  { "r2", 2 },  { "r3", 3 },	{ "r4", 4 },   { "r5", 5 },
	{ "r6", 6 },  { "r7", 7 },  { "r8", 8 },  { "r9", 9 },	{ "r10", 10 }, { "fp", 11 },
	{ "ip", 12 }, { "sp", 13 }, { "lr", 14 }, { "pc", 15 },
};

static const struct frameless_code frameless[] = {
	{ 0xe92d4000, 0xffff4000 }, /* push {..., lr} */
	{ 0xe12fff1e, 0xffffffff }, /* bx lr */
	{ 0x0000b500, 0x0000ff00 }, /* Thumb: push {..., lr} */
	{ 0x4000e92d, 0x4000ffff }, /* Thumb: push.w {..., lr} */
	{ 0x00004770, 0x0000ffff }, /* Thumb: bx lr */
	{},
};

static const struct arch_frames frames = {
	.return_register = LR,
	.code_tag = 1,
	.has_exidx = true,
	.frameless = frameless,
};

static const char *const sampled_registers[] = {
	"r0", "r1",  "r2", "r3", "r4", "r5", "r6", "r7", "r8",
	"r9", "r10", "fp", "ip", "sp", "lr", "pc", NULL,
};

const struct arch arch_arm = {
	.name = "arm",
	.uname_prefixes = (const char *const[]){ "arm", NULL },
	.elf_machine = EM_ARM,
	.word_size = 4,
	.syscalls = &syscalls_arm,
	.registers = registers,
	.sampled_registers = sampled_registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = SP,
	.fp = FP,
	.perf_ip = PC,
	.callee_saved = BIT(FP + 1) - BIT(R4),
	.frames = &frames,
};
