/* A summary of many durations in flat memory. Percentiles are within 1%, and the rest is exact. */
#pragma once

#include "lib/base/bytes.h"

/* Zeroed, it is empty. */
struct durations {
	uint64_t count, total, least, most;
	size_t first; /* the number of the first bucket that is kept */
	VECTOR(uint64_t) buckets;
};

void durations_deinit(struct durations *durations);
void durations_add(struct durations *durations, uint64_t duration);

/* The least duration that `percent` of all do not exceed. 0 if there are none. */
uint64_t durations_percentile(const struct durations *durations, unsigned int percent);

/* How many there are of each length in bits. Those outside of first and end are 0. */
struct octaves {
	uint64_t counts[65];
	size_t first, end;
};

struct octaves durations_by_octave(const struct durations *durations);

/* After the last, it wraps around to 0. */
static inline uint64_t octave_start(size_t octave)
{
	return octave && octave <= 64 ? BIT(octave - 1) : 0;
}

static inline double durations_mean(const struct durations *durations)
{
	return durations->count ? (double)durations->total / (double)durations->count : 0;
}
