/* Picks the one build of one binary that a compiler's profile is about. */
#pragma once

#include "formats/llvm/counts.h"
#include "lib/binary/binary.h"

/* Set the first three, and zero the rest. */
struct chosen_build {
	const char *wanted; /* a file, a recorded path or its last part, a build ID; or NULL */
	struct code_counts *counts;
	struct finder *finder;

	const struct object *object; /* one of the archive's that is this build */
	struct binary *binary; /* NULL until it is needed, unless `wanted` is a file */
	MEMO(bool) members; /* by the archive's object */
};

void chosen_build_deinit(struct chosen_build *build);

/* After the last sample. It warns of the samples that are left out. */
MUST_CHECK struct error *chosen_build_settle(struct chosen_build *build);

/* Sets `binary`, or says why the file cannot be had. */
MUST_CHECK struct error *chosen_build_open(struct chosen_build *build);

static inline bool chosen_build_holds(struct chosen_build *build, const struct location *location)
{
	return *memo_at(&build->members, 0, location->key.object);
}
