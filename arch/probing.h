/* What probes need to know of an architecture: struct pt_regs, and how functions are called. */
#pragma once

#include "arch/arch.h"

struct saved_register {
	const char *name; /* as tracefs spells it */
	uint16_t offset; /* in struct pt_regs */
};

struct arch_probing {
	const struct arch *arch;
	const struct saved_register *pt_regs; /* ends with a row that has no name */
	const char *const *arguments; /* the registers that pass integers, up to a NULL */
	const char *result, *ip;
};

extern const struct arch_probing probing_x86_64, probing_i386, probing_arm64;

/* NULL if there are no probes for it. `arch` may be NULL. */
const struct arch_probing *arch_probing(const struct arch *arch);

/* NULL if struct pt_regs has no register of that name. */
const struct saved_register *arch_saved_register(const struct arch_probing *probing,
						 const char *name);

/* The register that passes an integer argument, counted from 0, or NULL. */
const char *arch_argument_register(const struct arch_probing *probing, uint64_t index);
