/* The interpreters that the BPF program can follow. */
#pragma once

#include "lib/interpreter/python/walk.bpf.h"

/* False if the current thread is running none of the interpreter's code. */
static __always_inline bool interpreter_begin(struct walk *walk)
{
	switch (walk->interpreter.layout.kind) {
	case INTERPRETER_PYTHON: return python_begin(walk);
	default: return false;
	}
}

/* Reports the next call or anchor, from the innermost out. */
static __always_inline enum call_step interpreter_step(struct walk *walk)
{
	switch (walk->interpreter.layout.kind) {
	case INTERPRETER_PYTHON: return python_step(walk);
	default: return CALLS_CUT;
	}
}
