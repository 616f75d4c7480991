/*
 * Reads parts of a zlib stream that is too large to keep inflated. One pass from the start notes
 * places at which inflating can begin again.
 */
#pragma once

#include <zlib.h>

#include "lib/base/buffer.h"

#define ZLIB_WINDOW_SIZE KIB(32)

struct restart_point {
	uint64_t offset; /* in what the stream gives */
	uint64_t bit; /* in the stream */
	uint8_t window[ZLIB_WINDOW_SIZE]; /* what it gave before that */
};

/* Zeroed, it is empty. */
struct restart_points {
	struct restart_point *items;
	size_t count, capacity; /* as in a VECTOR */
};

struct inflater {
	z_stream stream;
	struct bytes packed;
	uint64_t offset;
	struct restart_points *noted; /* or NULL */
	uint64_t spacing;
};

/* For the first pass, which adds to `noted`. `size` is that of all that the stream gives. */
void inflater_init(struct inflater *inflater, struct bytes packed, uint64_t size,
		   struct restart_points *noted);
void inflater_deinit(struct inflater *inflater);

/* Appends the next bytes. False if the stream is damaged or has fewer. */
bool inflater_read(struct inflater *inflater, uint64_t size, struct buffer *out);

/* Whether the stream ends here, and its checksum is right. */
bool inflater_is_at_end(struct inflater *inflater);

/* Replaces `out` with the bytes at an offset. Gives the part of the stream that it has read. */
struct bytes inflate_at(struct bytes packed, const struct restart_points *points, uint64_t offset,
			uint64_t size, struct buffer *out);
