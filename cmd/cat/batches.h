/*
 * A merge holds the definitions of all its streams at once. Where those would not fit in memory,
 * the streams are first merged in batches, into temporary ones that have small tables.
 */
#pragma once

#include "cmd/cat/merge.h"

/* Zeroed, there are none. */
struct batches {
	VECTOR(int) files;
	struct strings paths;
};

/* Does nothing, or puts the temporary streams in place of the operands, all on one clock. */
void batches_prepare(struct batches *batches, struct stage *stage);

void batches_deinit(struct batches *batches);
