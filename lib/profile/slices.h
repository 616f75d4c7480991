/* The weights of a call tree over time, in slices that widen as the recording goes on. */
#pragma once

#include "lib/profile/calltree.h"

#define SLICES_MAX 1024

/* What the paths that end at one node weigh in one slice. */
struct slice_cell {
	struct slice_key {
		uint64_t slice; /* a time, less its low bits */
		node_id node;
		uint32_t zero;
	} key;
	uint64_t weight;
};

/* Zeroed, there are none. */
struct slices {
	TABLE(struct slice_cell) cells;
	unsigned int shift; /* a slice lasts 1 << shift nanoseconds */
	uint64_t earliest, latest, samples;
};

void slices_deinit(struct slices *slices);
void slices_add(struct slices *slices, node_id node, uint64_t time, uint64_t weight);

/* Widens slices that hold so few samples that they would show only noise. */
void slices_finish(struct slices *slices);

static inline uint64_t slices_first(const struct slices *slices)
{
	return slices->earliest >> slices->shift;
}

/* From the first to the last, with the empty ones. */
static inline uint32_t slices_count(const struct slices *slices)
{
	return (uint32_t)((slices->latest >> slices->shift) - slices_first(slices) + 1);
}
