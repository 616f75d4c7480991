/* Stretches of time, as `perf script --time` spells them. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/record.h"

struct instant {
	enum { AT_CLOCK, AT_OFFSET, AT_PERCENT } base;
	uint64_t time; /* on the recording's clock, or after its first sample */
	double percent;
};

/* Both ends are inside, except a percentage below 100 at the end, so that slices do not overlap. */
struct window {
	struct instant from, to;
};

/* Zeroed, it holds all of time. */
struct windows {
	struct window *items;
	size_t count, capacity; /* as in a VECTOR */
};

/* Appends "FROM,TO" between blanks, or "10%/2" and "0%-10%" between commas. */
MUST_CHECK struct error *windows_parse(struct windows *windows, const char *text);

/* `start` is the first sample's time. It fails if percentages lack the recording's length. */
MUST_CHECK struct error *windows_test(const struct windows *windows, const struct record *sample,
				      uint64_t start, bool *inside);
