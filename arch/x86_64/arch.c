/* x86-64, with the DWARF numbers of the System V psABI. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "arch/frames.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

static const struct arch_register registers[] = {
	[RAX] = { "ax", 0 },   [RDX] = { "dx", 3 },   [RCX] = { "cx", 2 },   [RBX] = { "bx", 1 },
	[RSI] = { "si", 4 },   [RDI] = { "di", 5 },   [RBP] = { "bp", 6 },   [RSP] = { "sp", 7 },
	[R8] = { "r8", 16 },   [R9] = { "r9", 17 },   [R10] = { "r10", 18 }, [R11] = { "r11", 19 },
	[R12] = { "r12", 20 }, [R13] = { "r13", 21 }, [R14] = { "r14", 22 }, [R15] = { "r15", 23 },
	[RIP] = { "ip", 8 },
};

static const struct frameless_code frameless[] = {
	{ 0xfa1e0ff3, 0xffffffff, 0 }, /* endbr64 */
	{ 0xe5894855, 0xffffffff, 0 }, /* push %rbp; mov %rsp, %rbp */
	{ 0xec8b4855, 0xffffffff, 0 }, /* the same, encoded the other way */
	{ 0x00e58948, 0x00ffffff, 1 }, /* the second of those, alone */
	{ 0x00ec8b48, 0x00ffffff, 1 },
	{ 0x08ec8348, 0xffffffff, 0 }, /* sub $8, %rsp, with which _init and _fini start */
	{ 0x000000c2, 0x000000fe, 0 }, /* ret, with or without a count */
	{},
};

static const struct arch_frames frames = {
	.return_register = RIP,
	.call_pushes = true,
	.record = FRAME_RECORD_AT_TOP,
	.frameless = frameless,
	.signal = {
		/* mov $SYS_rt_sigreturn, %rax; syscall */
		.code = ARCH_BYTES(0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05),
		.offset = 40, /* of uc_mcontext */
		.order = ARCH_BYTES(R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP),
	},
};

static const char *const sampled_registers[] = {
	"AX", "BX", "CX", "DX", "SI", "DI",  "BP",  "SP",  "IP",  "FLAGS", "CS",  "SS", "DS",
	"ES", "FS", "GS", "R8", "R9", "R10", "R11", "R12", "R13", "R14",   "R15", NULL,
};

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.uname_prefixes = (const char *const[]){ "x86_64", "amd64", NULL },
	.compat = &arch_i386,
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.syscalls = &syscalls_x86_64,
	.kvm = &kvm_x86,
	.registers = registers,
	.sampled_registers = sampled_registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = RSP,
	.fp = RBP,
	.perf_ip = 8,
	.callee_saved = BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15),
	.frames = &frames,
};
