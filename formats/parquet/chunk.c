/*
 * The values of one column in one row group. Numbers are stored as they are, and indices into a
 * dictionary in whole bytes: zstd then finds the frames that stacks share, which packed bits hide.
 */
#include "formats/parquet/chunk.h"

#include <zstd.h>

#define PAGE_SIZE_WANTED MIB(1)
#define BOUND_SIZE_MAX 256 /* longer strings are not worth their room in the statistics */

enum page_type { PAGE_DATA = 0, PAGE_DICTIONARY = 2 };
enum encoding { ENCODING_PLAIN = 0, ENCODING_RLE = 3, ENCODING_DICTIONARY = 8 };
enum { CODEC_ZSTD = 6 };

static enum encoding encoding_of(const struct parquet_chunk *chunk)
{
	return chunk->dictionary ? ENCODING_DICTIONARY : ENCODING_PLAIN;
}

/* Compresses chunk->page, and writes it after a PageHeader. */
static void write_page(struct parquet_chunk *chunk, enum page_type type, size_t count)
{
	struct buffer *out = &chunk->sink->buffer;
	size_t room = ZSTD_compressBound(chunk->page.size), start = out->size;
	size_t size = ZSTD_compress2(chunk->zstd, buffer_reserve(&chunk->packed, room), room,
				     chunk->page.data, chunk->page.size);
	struct thrift header = { out };

	if (ZSTD_isError(size))
		memory_exhausted();
	thrift_i32(&header, 1, type);
	thrift_i32(&header, 2, chunk->page.size);
	thrift_i32(&header, 3, size);

	struct thrift details = thrift_struct(&header, type == PAGE_DATA ? 5 : 7);

	thrift_i32(&details, 1, count);
	thrift_i32(&details, 2, type == PAGE_DATA ? encoding_of(chunk) : ENCODING_PLAIN);
	if (type == PAGE_DATA) {
		thrift_i32(&details, 3, ENCODING_RLE); /* of both kinds of levels */
		thrift_i32(&details, 4, ENCODING_RLE);
	}
	thrift_end(&details);
	thrift_end(&header);
	chunk->raw_size += out->size - start + chunk->page.size;
	chunk->page.size = 0;
	buffer_put(out, chunk->packed.data, size);
	sink_poll(chunk->sink);
}

static void write_dictionary(struct parquet_chunk *chunk)
{
	uint32_t last = strings_count(chunk->dictionary);

	for (string_id id = 0; id <= last; id++) {
		struct bytes text = strings_get(chunk->dictionary, id);

		buffer_put_le32(&chunk->page, (uint32_t)text.size);
		buffer_put_bytes(&chunk->page, text);
	}
	write_page(chunk, PAGE_DICTIONARY, last + 1);
	chunk->is_used = xcalloc(last + 1, sizeof(*chunk->is_used));
	chunk->value_size = last <= UINT8_MAX ? 1 : last <= UINT16_MAX ? 2 : 3;
	assert(last < BIT(24));
}

void parquet_chunk_init(struct parquet_chunk *chunk, struct sink *sink, struct ZSTD_CCtx_s *zstd,
			const struct parquet_column *column, const struct strings *dictionary)
{
	assert((column->kind == PARQUET_STRING) == (dictionary != NULL));
	*chunk = (struct parquet_chunk){ .sink = sink,
					 .zstd = zstd,
					 .column = column,
					 .dictionary = dictionary,
					 .value_size = column->kind == PARQUET_INT32 ? 4 : 8,
					 .start = sink_offset(sink),
					 .least = INT64_MAX,
					 .greatest = INT64_MIN };
	if (dictionary)
		write_dictionary(chunk);
	chunk->data_start = sink_offset(sink);
}

static void end_run(struct levels *levels)
{
	if (!levels->length)
		return;
	buffer_put_varint(&levels->runs, levels->length << 1);
	buffer_put_byte(&levels->runs, levels->level);
	levels->length = 0;
}

static inline void add_levels(struct levels *levels, bool level, size_t count)
{
	if (level != levels->level)
		end_run(levels);
	levels->level = level;
	levels->length += count;
}

/* Empties the levels, into the page if they `are_stored`. */
static void take_levels(struct levels *levels, bool are_stored, struct buffer *page)
{
	end_run(levels);
	if (are_stored) {
		buffer_put_le32(page, (uint32_t)levels->runs.size);
		buffer_put_bytes(page, buffer_view(&levels->runs));
	}
	levels->runs.size = 0;
}

static void write_data_page(struct parquet_chunk *chunk)
{
	take_levels(&chunk->repeats, chunk->column->repeats, &chunk->page);
	take_levels(&chunk->presences, chunk->column->may_be_absent, &chunk->page);
	if (chunk->dictionary)
		buffer_put_byte(&chunk->page, (uint8_t)(8 * chunk->value_size));
	if (chunk->dictionary && !chunk->has_runs) {
		/* One "bit-packed" run, which comes in groups of eight. */
		size_t group_size = 8 * chunk->value_size;
		size_t groups = (chunk->values.size + group_size - 1) / group_size;

		buffer_fill(&chunk->values, 0, groups * group_size - chunk->values.size);
		if (groups)
			buffer_put_varint(&chunk->page, groups << 1 | 1);
	}
	buffer_put_bytes(&chunk->page, buffer_view(&chunk->values));
	write_page(chunk, PAGE_DATA, chunk->count_in_page);
	chunk->count += chunk->count_in_page;
	chunk->page_count++;
	chunk->values.size = chunk->count_in_page = 0;
}

/* Gives room for that many bytes of values, and eight to spare. A page ends only between rows. */
static ALWAYS_INLINE uint8_t *add_values(struct parquet_chunk *chunk, size_t size)
{
	if (unlikely(chunk->values.size >= PAGE_SIZE_WANTED))
		write_data_page(chunk);

	uint8_t *room = buffer_reserve(&chunk->values, size + 8);

	chunk->values.size += size;
	return room;
}

/* Counts values, or absences. */
static ALWAYS_INLINE void add_presences(struct parquet_chunk *chunk, bool is_present, size_t count)
{
	assert(is_present || chunk->column->may_be_absent);
	add_levels(&chunk->presences, is_present, count);
	chunk->count_in_page += count;
	chunk->absent_count += is_present ? 0 : count;
}

void parquet_put_strings(struct parquet_chunk *chunk, const string_id *items, size_t count)
{
	size_t size = chunk->value_size;
	uint8_t *room = add_values(chunk, count * size);
	bool *is_used = chunk->is_used;

	assert(!chunk->has_runs && (count <= 1 || chunk->column->repeats));
	for (size_t i = 0; i < count; i++) {
		store_le32(room + i * size, items[i]);
		is_used[items[i]] = true;
	}
	add_levels(&chunk->repeats, false, 1);
	if (count > 1)
		add_levels(&chunk->repeats, true, count - 1);
	add_presences(chunk, count > 0, max(count, 1));
}

void parquet_put_run(struct parquet_chunk *chunk, string_id string, size_t rows)
{
	assert(!chunk->column->repeats && (chunk->has_runs || !chunk->values.size));
	chunk->has_runs = true;
	if (string) {
		uint8_t header[VARINT_SIZE_MAX];
		size_t size = varint_encode(header, rows << 1);
		uint8_t *room = add_values(chunk, size + chunk->value_size);

		memcpy(room, header, size);
		store_le32(room + size, string);
		chunk->is_used[string] = true;
	}
	add_presences(chunk, string, rows);
}

void parquet_put_number(struct parquet_chunk *chunk, int64_t number)
{
	store_le64(add_values(chunk, chunk->value_size), (uint64_t)number);
	chunk->least = min(chunk->least, number);
	chunk->greatest = max(chunk->greatest, number);
	add_presences(chunk, true, 1);
}

void parquet_put_null(struct parquet_chunk *chunk)
{
	add_presences(chunk, false, 1);
}

static void find_bounds(const struct parquet_chunk *chunk, struct bytes *least,
			struct bytes *greatest)
{
	bool is_first = true;

	for (string_id id = 0; id <= strings_count(chunk->dictionary); id++) {
		struct bytes text = strings_get(chunk->dictionary, id);

		if (!chunk->is_used[id])
			continue;
		if (is_first || bytes_compare(text, *least) < 0)
			*least = text;
		if (is_first || bytes_compare(text, *greatest) > 0)
			*greatest = text;
		is_first = false;
	}
}

static void put_statistics(const struct parquet_chunk *chunk, struct thrift *statistics)
{
	uint64_t numbers[] = { htole64((uint64_t)chunk->least),
			       htole64((uint64_t)chunk->greatest) };
	struct bytes least = bytes_of(&numbers[0], chunk->value_size);
	struct bytes greatest = bytes_of(&numbers[1], chunk->value_size);

	if (chunk->dictionary)
		find_bounds(chunk, &least, &greatest);
	thrift_i64(statistics, 3, chunk->absent_count);
	if (chunk->count > chunk->absent_count &&
	    max(least.size, greatest.size) <= BOUND_SIZE_MAX) {
		thrift_binary(statistics, 5, greatest);
		thrift_binary(statistics, 6, least);
	}
	thrift_end(statistics);
}

static void put_page_count(struct buffer *out, enum page_type type, enum encoding encoding,
			   uint64_t count)
{
	struct thrift item = { out };

	thrift_i32(&item, 1, type);
	thrift_i32(&item, 2, encoding);
	thrift_i32(&item, 3, count);
	thrift_end(&item);
}

/* A ColumnMetaData. */
static void put_metadata(const struct parquet_chunk *chunk, struct thrift *metadata)
{
	const struct parquet_column *column = chunk->column;
	struct buffer *out = metadata->out;

	thrift_i32(metadata, 1, parquet_type_of(column->kind));
	thrift_list(metadata, 2, THRIFT_I32, chunk->dictionary ? 3 : 2);
	buffer_put_zigzag(out, ENCODING_PLAIN);
	buffer_put_zigzag(out, ENCODING_RLE);
	if (chunk->dictionary)
		buffer_put_zigzag(out, ENCODING_DICTIONARY);
	thrift_list(metadata, 3, THRIFT_BINARY, column->depth);
	for (unsigned int i = 0; i < column->depth; i++)
		buffer_put_blob(out, bytes_of_string(column->path[i]));
	thrift_i32(metadata, 4, CODEC_ZSTD);
	thrift_i64(metadata, 5, chunk->count);
	thrift_i64(metadata, 6, chunk->raw_size);
	thrift_i64(metadata, 7, sink_offset(chunk->sink) - chunk->start);
	thrift_i64(metadata, 9, chunk->data_start);
	if (chunk->dictionary)
		thrift_i64(metadata, 11, chunk->start);

	struct thrift statistics = thrift_struct(metadata, 12);

	put_statistics(chunk, &statistics);
	/* That all pages use the dictionary lets a reader skip the chunk for a string not in it. */
	if (chunk->dictionary) {
		thrift_list(metadata, 13, THRIFT_STRUCT, 2);
		put_page_count(out, PAGE_DICTIONARY, ENCODING_PLAIN, 1);
		put_page_count(out, PAGE_DATA, ENCODING_DICTIONARY, chunk->page_count);
	}
	thrift_end(metadata);
}

void parquet_chunk_finish(struct parquet_chunk *chunk, struct buffer *metadata)
{
	struct thrift outer = { metadata };

	write_data_page(chunk);
	thrift_i64(&outer, 2, 0); /* file_offset, which is required and unused */

	struct thrift inner = thrift_struct(&outer, 3);

	put_metadata(chunk, &inner);
	thrift_end(&outer);
	free(chunk->is_used);
	buffer_deinit(&chunk->repeats.runs);
	buffer_deinit(&chunk->presences.runs);
	buffer_deinit(&chunk->values);
	buffer_deinit(&chunk->page);
	buffer_deinit(&chunk->packed);
}
