/*
 * With -X perf, CPython runs each function through a copy of one small routine. Its perf map tells
 * where each copy starts, and the interpreter's binary has the instructions.
 */
#pragma once

#include "lib/object/binaries.h"
#include "lib/unwind/rule.h"

/* The routine, as last looked for. Zeroed, it is ready. */
struct python_trampoline {
	uint64_t stamp; /* of the address space */
	uint8_t code[64];
	size_t size; /* 0 if the process has none */
};

/* False, leaving `rule` as it is, unless `frame` is in such a copy. */
bool python_trampoline_rule(struct python_trampoline *original, struct binaries *binaries,
			    frame_id frame, const struct unwind_state *state, struct rule *rule);
