/*
 * What differs between processor architectures. All are compiled in, and the recording or the
 * binary picks one, never the host.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "arch/kvm.h"
#include "arch/syscalls.h"

/* Unwinding tracks the DWARF registers below this number. */
#define ARCH_REGISTERS 33

struct arch_register {
	const char *name; /* as perf spells it */
	uint8_t perf; /* its bit in sample_regs_user */
};

struct arch {
	const char *name;
	const char *const *uname_prefixes; /* ends with NULL */
	const struct arch *compat; /* of its 32-bit programs, if it runs any */
	uint16_t elf_machine;
	uint8_t word_size;
	const struct arch_syscalls *syscalls;
	const struct arch_kvm *kvm; /* NULL if we cannot read its exits */

	const struct arch_register *registers; /* by DWARF number; gaps have no name */
	const char *const *sampled_registers; /* perf's names, by their bit, up to a NULL */
	uint8_t register_count;
	uint8_t sp, fp; /* DWARF numbers */
	uint8_t perf_ip; /* the program counter's bit in sample_regs_user */
	uint64_t callee_saved; /* bits by DWARF number */
	const struct arch_frames *frames;
};

extern const struct arch arch_x86_64, arch_i386, arch_arm64, arch_arm, arch_s390x;

/* By what uname -m prints. NULL if unknown. */
const struct arch *arch_by_name(const char *name);

/* By e_machine. NULL if unknown. */
const struct arch *arch_by_elf(uint16_t machine);
