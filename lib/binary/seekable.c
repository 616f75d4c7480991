/* Reads parts of a zlib stream. */
#include "lib/binary/seekable.h"

#define POINTS_MAX 512
#define SPACING_MIN KIB(256)
#define STEP MIB(1)

/* The bits of data_type that Z_BLOCK sets. */
#define UNUSED_BITS 7
#define IN_LAST_BLOCK 64
#define AT_END_OF_BLOCK 128

static void start(struct inflater *inflater, struct bytes packed, size_t at, int window_bits)
{
	*inflater = (struct inflater){ .stream.next_in = (Bytef *)packed.data + at,
				       .packed = packed };
	if (inflateInit2(&inflater->stream, window_bits) != Z_OK)
		memory_exhausted();
}

void inflater_init(struct inflater *inflater, struct bytes packed, uint64_t size,
		   struct restart_points *noted)
{
	start(inflater, packed, 0, MAX_WBITS);
	inflater->noted = noted;
	inflater->spacing = max(size / POINTS_MAX, SPACING_MIN);
	vector_reserve(noted, size / inflater->spacing + 1);
}

void inflater_deinit(struct inflater *inflater)
{
	inflateEnd(&inflater->stream);
}

static size_t consumed(const struct inflater *inflater)
{
	return (size_t)(inflater->stream.next_in - inflater->packed.data);
}

static void note_point(struct inflater *inflater)
{
	struct restart_points *noted = inflater->noted;
	int state = inflater->stream.data_type;

	if ((state & (AT_END_OF_BLOCK | IN_LAST_BLOCK)) != AT_END_OF_BLOCK ||
	    noted->count == noted->capacity ||
	    (noted->count && inflater->offset - vector_last(noted).offset < inflater->spacing))
		return;

	struct restart_point *point = memset(&noted->items[noted->count++], 0, sizeof(*point));

	/* The first is at offset 0, and each other has a whole window before it. */
	point->offset = inflater->offset;
	point->bit = 8 * (uint64_t)consumed(inflater) - (state & UNUSED_BITS);
	inflateGetDictionary(&inflater->stream, point->window, NULL);
}

static int step(struct inflater *inflater, uint8_t *out, size_t size)
{
	z_stream *stream = &inflater->stream;

	stream->avail_in = (uInt)min(inflater->packed.size - consumed(inflater), UINT32_MAX);
	stream->next_out = out;
	stream->avail_out = (uInt)size;

	int result = inflate(stream, inflater->noted ? Z_BLOCK : Z_NO_FLUSH);

	inflater->offset += size - stream->avail_out;
	if (inflater->noted)
		note_point(inflater);
	return result;
}

bool inflater_read(struct inflater *inflater, uint64_t size, struct buffer *out)
{
	uint64_t end = inflater->offset + size;

	/* In steps, so that a damaged size costs no more memory than the stream gives. */
	for (int result = Z_OK; inflater->offset != end && result == Z_OK;) {
		uint64_t before = inflater->offset;
		size_t wanted = min(end - before, STEP);

		result = step(inflater, buffer_reserve(out, wanted), wanted);
		out->size += inflater->offset - before;
	}
	return inflater->offset == end;
}

bool inflater_is_at_end(struct inflater *inflater)
{
	uint64_t end = inflater->offset;
	uint8_t spare;
	int result;

	do
		result = step(inflater, &spare, 1);
	while (result == Z_OK && inflater->offset == end);
	return result == Z_STREAM_END && inflater->offset == end;
}

struct bytes inflate_at(struct bytes packed, const struct restart_points *points, uint64_t offset,
			uint64_t size, struct buffer *out)
{
	size_t before = vector_count_up_to(points, .offset, offset);
	const struct restart_point *point = before ? &points->items[before - 1] : NULL;
	struct inflater inflater;

	out->size = 0;
	if (!point || point->bit / 8 >= packed.size)
		return bytes_of(packed.data, 0);

	size_t at = point->bit / 8;
	int used = (int)(point->bit % 8);

	start(&inflater, packed, at + 1, -MAX_WBITS);
	inflatePrime(&inflater.stream, 8 - used, packed.data[at] >> used);
	inflateSetDictionary(&inflater.stream, point->window, sizeof(point->window));
	inflater_read(&inflater, offset - point->offset, out);
	out->size = 0;
	if (!inflater_read(&inflater, size, out))
		out->size = 0;
	inflater_deinit(&inflater);
	return bytes_of(packed.data + at, consumed(&inflater) - at);
}
