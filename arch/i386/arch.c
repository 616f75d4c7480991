/* 32-bit x86, with the DWARF numbers of the System V psABI. */
#include "arch/arch.h"

#include <elf.h>
#include <stddef.h>

#include "arch/frames.h"

enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP };

static const struct arch_register registers[] = {
	[EAX] = { "ax", 0 }, [ECX] = { "cx", 2 }, [EDX] = { "dx", 3 },
	[EBX] = { "bx", 1 }, [ESP] = { "sp", 7 }, [EBP] = { "bp", 6 },
	[ESI] = { "si", 4 }, [EDI] = { "di", 5 }, [EIP] = { "ip", 8 },
};

static const struct frameless_code frameless[] = {
	{ 0xfb1e0ff3, 0xffffffff, 0 }, /* endbr32 */
	{ 0x00e58955, 0x00ffffff, 0 }, /* push %ebp; mov %esp, %ebp */
	{ 0x00ec8b55, 0x00ffffff, 0 }, /* the same, encoded the other way */
	{ 0x0000e589, 0x0000ffff, 1 }, /* the second of those, alone */
	{ 0x0000ec8b, 0x0000ffff, 1 },
	{ 0xc324048b, 0xffffc7ff, 0 }, /* mov (%esp), REGISTER; ret: how code finds its address */
	{ 0x000000c2, 0x000000fe, 0 }, /* ret, with or without a count */
	{},
};

static const struct arch_frames frames = {
	.return_register = EIP,
	.call_pushes = true,
	.record = FRAME_RECORD_AT_TOP,
	.frameless = frameless,
	.signal = {
		.is_in_vdso = true,
		.offset = 4 + 16, /* past the signal's number and the segment registers */
		.info_offset = 12 + 128 + 20 + 16, /* and two pointers, siginfo and ucontext's head */
		.order = ARCH_BYTES(EDI, ESI, EBP, ESP, EBX, EDX, ECX, EAX, EIP, EIP, EIP),
	},
};

static const char *const sampled_registers[] = {
	"AX",	 "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP",
	"FLAGS", "CS", "SS", "DS", "ES", "FS", "GS", NULL,
};

const struct arch arch_i386 = {
	.name = "i386",
	.uname_prefixes = (const char *const[]){ "i386", "i486", "i586", "i686", NULL },
	.elf_machine = EM_386,
	.word_size = 4,
	.syscalls = &syscalls_i386,
	.kvm = &kvm_x86,
	.registers = registers,
	.sampled_registers = sampled_registers,
	.register_count = ARRAY_SIZE(registers),
	.sp = ESP,
	.fp = EBP,
	.perf_ip = 8,
	.callee_saved = BIT(EBX) | BIT(EBP) | BIT(ESI) | BIT(EDI),
	.frames = &frames,
};
