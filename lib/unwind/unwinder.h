/* Turns a sample's registers and stack dump into a stack. */
#pragma once

#include "lib/object/binaries.h"
#include "lib/unwind/backend.h"

/* Deeper than a dump can reach, at 8 bytes a frame. */
#define UNWIND_DEPTH_DEFAULT 16384

struct unwind_options {
	uint64_t max_stack; /* frames, the kernel's included */
	bool keep_dumps, stitch;
	const struct backend *backend; /* NULL for our own cached rules */
};

struct unwinder;

/* The binaries stay the caller's. */
struct unwinder *unwinder_create(struct binaries *binaries, struct unwind_options options);
void unwinder_destroy(struct unwinder *unwinder);

/* Between records, closes binaries that are idle. Nobody else may be holding any of them. */
void unwinder_let_go(struct unwinder *unwinder);

/*
 * Puts the user frames under the kernel's recorded ones, notes why the stack ends, and drops the
 * registers and the dump. A sample that has none only has its stack cut to `max_stack`. It fails
 * only if the back end cannot unwind the architecture.
 */
MUST_CHECK struct error *unwind_sample(struct unwinder *unwinder, struct record *record);
