/* How deep each thread is in its calls, going by the branches of a hardware trace. */
#pragma once

#include "lib/model/model.h"

struct call_depth {
	uint64_t serial; /* of the thread */
	size_t depth;
};

/* Zeroed, it is empty. */
struct call_depths {
	TABLE(struct call_depth) threads;
};

void call_depths_deinit(struct call_depths *depths);

/*
 * Takes each record in turn. For a sample, it gives the depth outside the function that is called
 * or left.
 */
size_t call_depths_follow(struct call_depths *depths, const struct model *model,
			  const struct record *record);
