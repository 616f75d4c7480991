/* Address ranges, each with a number of the caller's, sorted for look-up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/memory.h"

struct range {
	uint64_t start, end;
	uint32_t value;
};

/* Zeroed, it is empty. */
struct ranges {
	struct range *items;
	size_t count, capacity; /* as in a VECTOR */
};

void ranges_sort(struct ranges *ranges);

/* Of sorted ranges, the one that starts last and holds the address, or NULL. */
const struct range *ranges_find(const struct ranges *ranges, uint64_t address);
