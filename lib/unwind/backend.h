/* Another library's unwinder, which finds and follows a binary's call-frame information itself. */
#pragma once

#include "lib/base/error.h"
#include "lib/binary/binary.h"
#include "lib/unwind/state.h"

struct backend {
	const char *name;
	const char *left_out_by; /* set only if this build lacks it: the variable of make */

	/* May be NULL. Says why it cannot unwind an architecture. */
	struct error *(*check)(const struct arch *arch);

	/* What it keeps for a binary that was found; NULL if it cannot read that one. */
	void *(*open)(struct binary *binary);
	void (*close)(void *module);

	/*
	 * Gives the registers of the caller of `state`, which is at `vaddr`, and its program
	 * counter. STACK_END_NO_CFI means that the library does not read the table for that
	 * address.
	 */
	enum stack_end (*step)(void *module, uint64_t vaddr, const struct unwind_state *state,
			       struct registers *caller, uint64_t *pc);
};

extern const struct backend backend_libdw, backend_libunwind;
