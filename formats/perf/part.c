/* One file of a recording, cut into records. */
#include "formats/perf/part.h"

#include <zstd.h>

#define UNPACK_SIZE KIB(256)
#define MESSAGE_START "[ perf r"
#define MESSAGE_SIZE_MAX 8192
#define PREFETCH_DISTANCE KIB(2)

void perf_part_deinit(struct perf_part *part)
{
	ZSTD_freeDCtx(part->zstd);
	buffer_deinit(&part->unpacked);
}

static struct error *cut_short(uint64_t offset)
{
	return error_cut(offset, "the recording is cut short inside a record");
}

static ALWAYS_INLINE struct error *take(struct perf_part *part, uint64_t size, struct bytes *bytes)
{
	struct source *source = part->source;

	TRY(source_need(source, size));
	if (unlikely(source_window(source).size < size || size > part->end - source->offset))
		return cut_short(source->offset);
	*bytes = bytes_of(source->at, size);
	source_skip(source, size);
	return NULL;
}

struct error *perf_part_take(struct perf_part *part, uint64_t size, struct bytes *bytes)
{
	return take(part, size, bytes);
}

/* With 2>&1, the lines that perf record ends with land in its pipe. */
static struct error *skip_message(struct perf_part *part)
{
	struct bytes byte = {};

	part->has_messages = true;
	for (size_t size = 0; size < MESSAGE_SIZE_MAX && !bytes_end_with(byte, "\n"); size++)
		TRY(take(part, 1, &byte));
	return NULL;
}

/* Only a record's size tells where the next is, so each would wait for memory in turn. */
static ALWAYS_INLINE void prefetch_later_records(struct bytes window, size_t size)
{
	if (size > KIB(1) || window.size < PREFETCH_DISTANCE + size)
		return;
	for (size_t at = 0; at < size; at += 64)
		__builtin_prefetch(window.data + PREFETCH_DISTANCE + at);
}

static ALWAYS_INLINE struct error *read_stored(struct perf_part *part, struct perf_raw *raw)
{
	struct source *source = part->source;

	for (;;) {
		TRY(source_need(source, PERF_RECORD_HEADER_SIZE));
		*raw = (struct perf_raw){ .offset = source->offset };
		if (source->offset == part->end || !source_window(source).size)
			return NULL;
		if (source_window(source).size < PERF_RECORD_HEADER_SIZE)
			return cut_short(source->offset);
		if (likely(memcmp(source->at, MESSAGE_START, PERF_RECORD_HEADER_SIZE) != 0))
			break;
		TRY(skip_message(part));
	}

	size_t size = perf_record_size(part->session, source->at);

	if (size < PERF_RECORD_HEADER_SIZE)
		return error_cut(raw->offset, "a record is shorter than its header");
	prefetch_later_records(source_window(source), size);
	return take(part, size, &raw->bytes);
}

static void begin_unpacking(struct perf_part *part, struct perf_raw raw)
{
	struct cursor body = perf_record_body(part->session, raw);
	bool is_padded = perf_record_type(part->session, raw.bytes) == PERF_TOOL_COMPRESSED2;
	uint64_t size = is_padded ? cursor_u64(&body) : UINT64_MAX;

	part->packed = cursor_rest(&body);
	part->packed_offset = raw.offset;
	/* Some writers get the size wrong. It is right only if just padding follows. */
	if (size <= part->packed.size && part->packed.size - size < 8)
		part->packed.size = size;
	if (!part->zstd)
		part->zstd = ZSTD_createDCtx();
	if (!part->zstd)
		memory_exhausted();
}

static struct error *unpack_more(struct perf_part *part)
{
	struct buffer *unpacked = &part->unpacked;

	unpacked->size -= part->taken;
	if (unpacked->size)
		memmove(unpacked->data, unpacked->data + part->taken, unpacked->size);
	part->taken = 0;

	ZSTD_inBuffer in = { part->packed.data, part->packed.size, 0 };
	ZSTD_outBuffer out = { buffer_reserve(unpacked, UNPACK_SIZE), UNPACK_SIZE, 0 };
	size_t status = ZSTD_decompressStream(part->zstd, &out, &in);

	if (ZSTD_isError(status))
		return error_damaged(part->packed_offset, "a compressed record is damaged (%s)",
				     ZSTD_getErrorName(status));
	part->packed = bytes_of(part->packed.data + in.pos, in.size - in.pos);
	part->has_output = out.pos == out.size;
	unpacked->size += out.pos;
	return NULL;
}

/* Leaves `raw` empty once it takes another compressed record to go on. */
static struct error *read_unpacked(struct perf_part *part, struct perf_raw *raw)
{
	*raw = (struct perf_raw){ .offset = part->packed_offset };
	for (;;) {
		size_t left = part->unpacked.size - part->taken;
		size_t size = left < PERF_RECORD_HEADER_SIZE ?
				      PERF_RECORD_HEADER_SIZE :
				      perf_record_size(part->session,
						       part->unpacked.data + part->taken);

		if (size < PERF_RECORD_HEADER_SIZE)
			return error_damaged(raw->offset, "a compressed record holds no records");
		if (size <= left) {
			raw->bytes = bytes_of(part->unpacked.data + part->taken, size);
			part->taken += size;
			return NULL;
		}
		if (!part->packed.size && !part->has_output)
			return NULL;
		TRY(unpack_more(part));
	}
}

struct error *perf_part_next(struct perf_part *part, struct perf_raw *raw, bool *lasts)
{
	for (;;) {
		if (unlikely(part->zstd)) {
			*lasts = false;
			TRY(read_unpacked(part, raw));
			if (raw->bytes.size)
				return NULL;
		}
		*lasts = part->source->map.size;
		TRY(read_stored(part, raw));
		if (unlikely(!raw->bytes.size))
			return part->taken < part->unpacked.size ? cut_short(raw->offset) : NULL;

		uint32_t type = perf_record_type(part->session, raw->bytes);

		if (likely(type != PERF_TOOL_COMPRESSED && type != PERF_TOOL_COMPRESSED2))
			return NULL;
		begin_unpacking(part, *raw);
	}
}
