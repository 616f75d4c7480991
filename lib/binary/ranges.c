/* Address ranges, sorted for look-up. */
#include "lib/binary/ranges.h"

/* How many ranges may lie inside another without hiding it. */
#define NESTED_MAX 8

/* Of equal starts, the lowest value goes last, where a search meets it first. */
static int by_start(const void *a, const void *b)
{
	const struct range *left = a, *right = b;

	return left->start != right->start ? compare(left->start, right->start) :
					     compare(right->value, left->value);
}

void ranges_sort(struct ranges *ranges)
{
	vector_sort(ranges, by_start);
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t address)
{
	size_t end = vector_count_up_to(ranges, .start, address);

	for (size_t i = end; i-- && end - i <= NESTED_MAX;)
		if (address < ranges->items[i].end)
			return &ranges->items[i];
	return NULL;
}
