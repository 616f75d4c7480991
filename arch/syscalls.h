/* How programs of an architecture call the kernel. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SYSCALL_ARGUMENTS 6

/* Registers are given as indexes of 64-bit words in the pt_regs of a 64-bit kernel. */
struct arch_syscalls {
	const char *const *names; /* by number, from syscalls.tbl; gaps are NULL */
	uint32_t count;

	uint8_t arguments[SYSCALL_ARGUMENTS], sp;
	bool aligns_pairs; /* a 64-bit argument starts in an even register */

	/* Of a 32-bit architecture: a thread runs it if (pt_regs[word] & mask) == value. */
	struct {
		uint8_t word;
		uint32_t mask, value;
	} mark;

	/* The flags of open() that differ. */
	uint32_t o_direct, o_largefile, o_directory, o_nofollow;
};

#define SYSCALL_GENERIC_OPEN_FLAGS \
	.o_direct = 040000, .o_largefile = 0100000, .o_directory = 0200000, .o_nofollow = 0400000
#define SYSCALL_ARM_OPEN_FLAGS \
	.o_directory = 040000, .o_nofollow = 0100000, .o_direct = 0200000, .o_largefile = 0400000

extern const struct arch_syscalls syscalls_x86_64, syscalls_i386, syscalls_arm64, syscalls_arm,
	syscalls_s390x;
