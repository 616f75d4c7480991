/* Address ranges, sorted for look-up. */
#include "lib/binary/ranges.h"

#include "lib/base/sort.h"

/* How many ranges may lie inside another without hiding it. */
#define NESTED_MAX 8

#define WORTH_A_RADIX_SORT 512

/* Of equal starts, the lowest value goes last, where a search meets it first. */
static int by_start(const void *a, const void *b)
{
	const struct range *left = a, *right = b;

	return compare(left->start, right->start) ?: compare(right->value, left->value);
}

void ranges_sort(struct ranges *ranges)
{
	if (ranges->count < WORTH_A_RADIX_SORT) {
		vector_sort(ranges, by_start);
		return;
	}
	vector_sort_by_start(ranges);
	for (size_t first = 0, end; first < ranges->count; first = end) {
		for (end = first + 1;
		     end < ranges->count && ranges->items[end].start == ranges->items[first].start;)
			end++;
		if (end - first > 1)
			qsort(ranges->items + first, end - first, sizeof(struct range), by_start);
	}
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t address)
{
	size_t end = vector_count_up_to(ranges, .start, address);

	for (size_t i = end; i-- && end - i <= NESTED_MAX;)
		if (address < ranges->items[i].end)
			return &ranges->items[i];
	return NULL;
}
