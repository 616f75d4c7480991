/* A summary of many durations in flat memory. Percentiles are within 1%, and the rest is exact. */
#pragma once

#include "lib/base/bytes.h"

/* Zeroed, it is empty. */
struct durations {
	uint64_t count, total, least, most;
	VECTOR(uint64_t) buckets;
};

void durations_deinit(struct durations *durations);
void durations_add(struct durations *durations, uint64_t duration);

/* The least duration that `percent` of all do not exceed. 0 if there are none. */
uint64_t durations_percentile(const struct durations *durations, unsigned int percent);

static inline double durations_mean(const struct durations *durations)
{
	return durations->count ? (double)durations->total / (double)durations->count : 0;
}
