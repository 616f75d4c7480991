/*
 * Reads parts of a zlib stream that is too large to keep inflated. One pass from the start notes
 * places at which inflating can begin again.
 */
#pragma once

#include "lib/binary/inflate/deflate.h"

struct restart_point {
	uint64_t offset; /* in what the stream gives */
	uint64_t bit; /* in the stream */
	uint8_t window[DEFLATE_WINDOW_SIZE]; /* what it gave before that */
};

/* Zeroed, it is empty. */
struct restart_points {
	struct restart_point *items;
	size_t count, capacity; /* as in a VECTOR */
};

struct inflater {
	struct bytes packed;
	uint64_t size; /* of all that it should give */
	uint64_t bit; /* of the next block */
	enum deflate_result state;
	struct buffer given; /* the latest */
	uint64_t end; /* the offset at which that ends */

	/* Only in the first pass. */
	struct restart_points *noted;
	uint32_t checksum;
};

/* For the first pass, which adds to `noted`. */
void inflater_init(struct inflater *inflater, struct bytes packed, uint64_t size,
		   struct restart_points *noted);

/* For a later one, from the last point that is not after `offset`. */
void inflater_init_at(struct inflater *inflater, struct bytes packed, uint64_t size,
		      const struct restart_points *points, uint64_t offset);

void inflater_deinit(struct inflater *inflater);

/*
 * The bytes at an offset, which is not before that of the last call, and until the next. They are
 * fewer if the stream is damaged or ends.
 */
struct bytes inflater_read(struct inflater *inflater, uint64_t offset, uint64_t size);

/* At the end of the first pass: whether the stream had the right size and checksum. */
bool inflater_finish(struct inflater *inflater);
