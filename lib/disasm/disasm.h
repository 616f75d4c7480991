/* x86 instructions, one at a time: their length, what they do to control flow, and their text. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

#define X86_INSTRUCTION_SIZE_MAX 15

enum x86_flow {
	X86_PLAIN,
	X86_CONDITIONAL,
	X86_JUMP,
	X86_CALL,
	X86_RETURN,
	X86_FAR, /* a far call, jump or return */
	X86_INTERRUPT,
	X86_INTERRUPT_RETURN,
	X86_SYSCALL,
	X86_SYSCALL_RETURN,
	X86_VM_ENTRY,
	X86_VM_CALL,
	X86_PTWRITE,
	X86_SET_CR3,
};

struct x86_instruction {
	uint8_t size;
	enum x86_flow flow;
	bool is_direct; /* a branch that holds its own target */
	uint64_t target;
};

/* An error that names the library, if this build lacks it. Nothing below succeeds then. */
MUST_CHECK struct error *disasm_check(void);

/*
 * Decodes the instruction that `code` starts with, as it would run at `address` in a mode of 16,
 * 32 or 64 `bits`. False if it is invalid or cut short. Any thread may call it.
 */
bool disasm_decode(struct bytes code, unsigned int bits, uint64_t address,
		   struct x86_instruction *instruction);

/* The same, but appends the instruction in AT&T syntax. */
bool disasm_put_text(struct bytes code, unsigned int bits, uint64_t address, struct buffer *out);
