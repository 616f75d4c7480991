/* A histogram whose buckets keep the seven leading bits of a duration. */
#include "lib/profile/durations.h"

#include "lib/profile/weight.h"

#define FRACTION_BITS 6

void durations_deinit(struct durations *durations)
{
	vector_deinit(&durations->buckets);
}

static size_t bucket_of(uint64_t duration)
{
	int shift = max(63 - __builtin_clzll(duration | 1) - FRACTION_BITS, 0);

	return ((size_t)shift << FRACTION_BITS) + (duration >> shift);
}

static uint64_t middle_of(size_t bucket)
{
	size_t shift = max(bucket >> FRACTION_BITS, 1) - 1;

	return ((uint64_t)(bucket - (shift << FRACTION_BITS)) << shift) + BIT(shift) / 2;
}

void durations_add(struct durations *durations, uint64_t duration)
{
	size_t bucket = bucket_of(duration);

	while (unlikely(bucket >= durations->buckets.count))
		vector_push(&durations->buckets, 0);
	durations->buckets.items[bucket]++;
	durations->least = durations->count++ ? min(durations->least, duration) : duration;
	durations->most = max(durations->most, duration);
	weight_add(&durations->total, duration);
}

uint64_t durations_percentile(const struct durations *durations, unsigned int percent)
{
	uint64_t rank = (durations->count * percent + 99) / 100, seen = 0;

	for (size_t bucket = 0; rank < durations->count; bucket++) {
		seen += durations->buckets.items[bucket];
		if (seen >= rank)
			return min(max(middle_of(bucket), durations->least), durations->most);
	}
	return durations->most;
}
