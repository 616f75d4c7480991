/* From a processor's ticks to the records' time, as perf_event_mmap_page describes it. */
#pragma once

#include "lib/model/machine.h"

struct tick_clock {
	uint64_t shift, multiplier, zero;
	uint64_t cycles, mask; /* of a counter that wraps; the mask is 0 otherwise */
	bool is_known;
};

/* As the machine's TIME_CONV record gives it. */
struct tick_clock machine_clock(const struct machine *machine);

static inline uint64_t clock_time(const struct tick_clock *clock, uint64_t ticks)
{
	if (clock->mask)
		ticks = clock->cycles + ((ticks - clock->cycles) & clock->mask);
	return clock->zero + (ticks >> clock->shift) * clock->multiplier +
	       ((ticks & (BIT(clock->shift) - 1)) * clock->multiplier >> clock->shift);
}
