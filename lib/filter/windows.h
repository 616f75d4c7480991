/* Stretches of time, as `perf script --time` spells them, or by the time of day. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/model.h"

struct instant {
	enum { AT_CLOCK, AT_OFFSET, AT_PERCENT, AT_DATE, AT_TIME_OF_DAY } base;
	uint64_t time; /* on the recording's clock, after its first sample, or as a typed_time */
	double percent;
};

/* Both ends are inside, except a percentage below 100 at the end, so that slices do not overlap. */
struct window {
	struct instant from, to;
};

/* The times of a recording's first and last samples. */
struct extent {
	uint64_t first, last;
	bool is_known;
};

/* Zeroed, it holds all of time. */
struct windows {
	VECTOR(struct window) all;
	bool has_percent, has_wall_time;
	MEMO(struct extent) extents; /* by host */

	bool has_held_any;
	struct extent seen; /* by the time of day */
};

void windows_deinit(struct windows *windows);

/* Appends "FROM,TO" between blanks, or "10%/2" and "0%-10%" between commas. */
MUST_CHECK struct error *windows_parse(struct windows *windows, const char *text);

/* Percentages need the extent. It is the header's, or else takes in each of the times given. */
struct extent extent_in_header(const struct machine *machine);
void windows_extend(struct windows *windows, uint32_t host, uint64_t time);

/* `start` is the first sample's time. It fails if the recording lacks what a stretch needs. */
MUST_CHECK struct error *windows_test(struct windows *windows, const struct record *sample,
				      uint64_t start, bool *inside);

/* After the last sample: warns if times of day held none, as a wrong time zone would have it. */
void windows_finish(const struct windows *windows, struct notices *notices);
