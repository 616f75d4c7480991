/* A stable radix sort by address, which is several times faster than qsort. */
#pragma once

#include "lib/base/bytes.h"

#define RADIX_BITS 11
#define RADIX_SIZE (1 << RADIX_BITS)

/* Sorts a vector whose items begin with a 64-bit `start`. */
#define vector_sort_by_start(vector)                                                            \
	do {                                                                                    \
		static_assert(!offsetof(typeof(*(vector)->items), start), "the key");           \
		(vector)->items = sort_by_start((vector)->items, (vector)->count,               \
						sizeof(*(vector)->items), &(vector)->capacity); \
	} while (0)

static inline uint64_t start_of_item(const void *items, size_t index, size_t size)
{
	return *(const uint64_t *)((const uint8_t *)items + index * size);
}

/* Takes over the items, and returns them in order. It passes over the bits in which all agree. */
static ALWAYS_INLINE void *sort_by_start(void *from, size_t count, size_t size, size_t *capacity)
{
	uint64_t differing = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		differing |= start_of_item(from, i, size) ^ start_of_item(from, 0, size);
		sorted &= start_of_item(from, i - 1, size) <= start_of_item(from, i, size);
	}
	if (sorted)
		return from;

	void *to = xreallocarray(NULL, count, size);

	for (unsigned int shift = 0; shift < 64 && differing >> shift; shift += RADIX_BITS) {
		size_t next[RADIX_SIZE + 1] = {};

		for (size_t i = 0; i < count; i++)
			next[(start_of_item(from, i, size) >> shift) % RADIX_SIZE + 1]++;
		for (size_t digit = 1; digit < RADIX_SIZE; digit++)
			next[digit] += next[digit - 1];
		for (size_t i = 0; i < count; i++)
			memcpy((uint8_t *)to + size * next[(start_of_item(from, i, size) >> shift) %
							   RADIX_SIZE]++,
			       (uint8_t *)from + size * i, size);

		void *spare = from;

		from = to;
		to = spare;
	}
	free(to);
	*capacity = count;
	return from;
}
