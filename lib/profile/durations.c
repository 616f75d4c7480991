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

static void extend_down(struct durations *durations, size_t bucket)
{
	size_t more = durations->first - bucket, count = durations->buckets.count;

	vector_reserve(&durations->buckets, count + more);
	memmove(durations->buckets.items + more, durations->buckets.items,
		count * sizeof(uint64_t));
	memset(durations->buckets.items, 0, more * sizeof(uint64_t));
	durations->buckets.count += more;
	durations->first = bucket;
}

void durations_add(struct durations *durations, uint64_t duration)
{
	size_t bucket = bucket_of(duration);

	if (unlikely(!durations->count))
		durations->first = bucket;
	if (unlikely(bucket < durations->first))
		extend_down(durations, bucket);
	while (unlikely(bucket - durations->first >= durations->buckets.count))
		vector_push(&durations->buckets, 0);
	durations->buckets.items[bucket - durations->first]++;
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
			return min(max(middle_of(durations->first + bucket), durations->least),
				   durations->most);
	}
	return durations->most;
}

static size_t octave_of(uint64_t duration)
{
	return duration ? 64 - (size_t)__builtin_clzll(duration) : 0;
}

struct octaves durations_by_octave(const struct durations *durations)
{
	struct octaves octaves = { .first = octave_of(durations->least),
				   .end = octave_of(durations->most) + 1 };

	/* No bucket reaches across a power of two, so these counts are exact. */
	for (size_t i = 0; i < durations->buckets.count; i++)
		octaves.counts[octave_of(middle_of(durations->first + i))] +=
			durations->buckets.items[i];
	return octaves;
}
