/* What the unwinder in the kernel must know of the running kernel and its architecture. */
#pragma once

#include "arch/arch.h"
#include "arch/frames.h"
#include "lib/base/error.h"
#include "lib/kernel_unwind/maps.h"

/* Fills in all that does not depend on the recording, or says what this machine lacks. */
MUST_CHECK struct error *walk_settings_init(struct walk_settings *settings,
					    const struct arch *arch);

/* The DWARF number of a register, on an architecture that the above accepts. */
static inline unsigned int tracked_number(const struct arch *arch, enum tracked tracked)
{
	/* The first callee-saved register is the base: rbx, or x19. */
	return tracked == TRACKED_FP   ? arch->fp :
	       tracked == TRACKED_BASE ? (unsigned int)__builtin_ctzll(arch->callee_saved) :
					 arch->frames->return_register;
}
