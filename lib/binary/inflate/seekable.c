/* Reads parts of a zlib stream, whose header and checksum RFC 1950 describes. */
#include "lib/binary/inflate/seekable.h"

#include "lib/base/cursor.h"
#include "lib/binary/inflate/inflate.h"

#define HEADER_BITS 16
#define POINTS_MAX 256
#define SPACING_MIN KIB(256)

void inflater_init(struct inflater *inflater, struct bytes packed, uint64_t size,
		   struct restart_points *noted)
{
	*inflater = (struct inflater){ packed, size, HEADER_BITS, .noted = noted, .checksum = 1 };
	vector_reserve(noted, POINTS_MAX + 1);
}

void inflater_init_at(struct inflater *inflater, struct bytes packed, uint64_t size,
		      const struct restart_points *points, uint64_t offset)
{
	size_t before = vector_count_up_to(points, .offset, offset);

	*inflater = (struct inflater){ packed, size, HEADER_BITS };
	if (!before || points->items[before - 1].bit / 8 >= packed.size)
		return;

	const struct restart_point *point = &points->items[before - 1];

	inflater->bit = point->bit;
	inflater->end = point->offset;
	buffer_put(&inflater->given, point->window, sizeof(point->window));
}

void inflater_deinit(struct inflater *inflater)
{
	buffer_deinit(&inflater->given);
}

static void note_point(struct inflater *inflater)
{
	struct restart_points *noted = inflater->noted;
	uint64_t last = noted->count ? vector_last(noted).offset : 0;

	if (inflater->state != DEFLATE_MORE ||
	    inflater->end - last < max(inflater->size / POINTS_MAX, SPACING_MIN))
		return;
	vector_reserve(noted, noted->count + 1);

	struct restart_point *point = &noted->items[noted->count++];

	point->offset = inflater->end;
	point->bit = inflater->bit;
	memcpy(point->window, inflater->given.data + inflater->given.size - sizeof(point->window),
	       sizeof(point->window));
}

/* What is before `wanted` goes first, all but the window, if that frees more than it moves. */
static void add_block(struct inflater *inflater, uint64_t wanted)
{
	struct buffer *given = &inflater->given;
	uint64_t kept = max(inflater->end - min(wanted, inflater->end), DEFLATE_WINDOW_SIZE);

	if (given->size > 2 * kept) {
		memmove(given->data, given->data + given->size - kept, kept);
		given->size = kept;
	}

	size_t before = given->size;

	inflater->state = deflate_decode_block(inflater->packed, &inflater->bit,
					       inflater->size - inflater->end, given);
	if (inflater->state == DEFLATE_DAMAGED)
		given->size = before;
	inflater->end += given->size - before;
	if (!inflater->noted || given->size == before)
		return;
	inflater->checksum = inflate_add_to_checksum(
		inflater->checksum, bytes_of(given->data + before, given->size - before));
	note_point(inflater);
}

struct bytes inflater_read(struct inflater *inflater, uint64_t offset, uint64_t size)
{
	while (inflater->state == DEFLATE_MORE &&
	       (inflater->end < offset || inflater->end - offset < size))
		add_block(inflater, offset);
	if (inflater->end <= offset)
		return bytes_of("", 0);

	uint64_t left = inflater->end - offset;

	return bytes_of(inflater->given.data + inflater->given.size - left, min(left, size));
}

bool inflater_finish(struct inflater *inflater)
{
	struct cursor trailer = cursor_over(inflater->packed, 0, true);

	inflater_read(inflater, inflater->size, 1);
	cursor_skip(&trailer, (inflater->bit + 7) / 8);
	return inflater->state == DEFLATE_LAST && inflater->end == inflater->size &&
	       cursor_u32(&trailer) == inflater->checksum;
}
