/* DWARF expressions, as far as call-frame information uses them. */
#pragma once

#include <elfutils/libdw.h>

#include "lib/unwind/state.h"

/* Gives STEP_TAKEN and the top of the expression's stack, or why it has no value. */
enum stack_end expression_evaluate(const struct unwind_state *state, const Dwarf_Op *ops,
				   size_t count, uint64_t cfa, uint64_t *result);
