/*
 * The values of one column in one row group. Numbers are stored as they are, and indices into a
 * dictionary in whole bytes: zstd then finds the frames that stacks share, which packed bits hide.
 */
#include "formats/parquet/chunk.h"

#include <zstd.h>

#define PAGE_SIZE_WANTED MIB(1) /* of lists; any other column of a group is one page */
#define BOUND_SIZE_MAX 256 /* longer strings are not worth their room in the statistics */

enum page_type { PAGE_DATA = 0, PAGE_DICTIONARY = 2 };
enum encoding { ENCODING_PLAIN = 0, ENCODING_RLE = 3, ENCODING_DICTIONARY = 8 };
enum { CODEC_ZSTD = 6 };

static enum encoding encoding_of(const struct parquet_chunk *chunk)
{
	return chunk->dictionary ? ENCODING_DICTIONARY : ENCODING_PLAIN;
}

void parquet_pager_deinit(struct parquet_pager *pager)
{
	buffer_deinit(&pager->repeats);
	buffer_deinit(&pager->presences.runs);
	buffer_deinit(&pager->values);
	buffer_deinit(&pager->page);
	buffer_deinit(&pager->packed);
}

/* Compresses and empties `page`, and writes it after a PageHeader. */
static void write_page(struct parquet_chunk *chunk, enum page_type type, struct buffer *page,
		       size_t count)
{
	struct parquet_pager *pager = chunk->pager;
	struct buffer *out = &pager->sink->buffer;
	size_t room = ZSTD_compressBound(page->size), start = out->size;
	size_t size = ZSTD_compress2(pager->zstd, buffer_reserve(&pager->packed, room), room,
				     page->data, page->size);
	struct thrift header = { out };

	if (ZSTD_isError(size))
		memory_exhausted();
	thrift_i32(&header, 1, type);
	thrift_i32(&header, 2, page->size);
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
	chunk->raw_size += out->size - start + page->size;
	page->size = 0;
	buffer_put(out, pager->packed.data, size);
	sink_poll(pager->sink);
}

static void write_dictionary(struct parquet_chunk *chunk)
{
	struct buffer *page = &chunk->pager->page;
	uint32_t last = strings_count(chunk->dictionary);

	for (string_id id = 0; id <= last; id++) {
		struct bytes text = strings_get(chunk->dictionary, id);

		buffer_put_le32(page, (uint32_t)text.size);
		buffer_put_bytes(page, text);
	}
	write_page(chunk, PAGE_DICTIONARY, page, last + 1);
	chunk->value_size = last <= UINT8_MAX ? 1 : last <= UINT16_MAX ? 2 : 3;
	assert(last < BIT(24));
}

void parquet_chunk_init(struct parquet_chunk *chunk, struct parquet_pager *pager,
			const struct parquet_column *column, const struct strings *dictionary)
{
	assert((column->kind == PARQUET_STRING) == (dictionary != NULL));
	*chunk = (struct parquet_chunk){ .pager = pager,
					 .column = column,
					 .dictionary = dictionary,
					 .value_size = column->kind == PARQUET_INT32 ? 4 : 8,
					 .start = sink_offset(pager->sink) };
	if (dictionary)
		write_dictionary(chunk);
	chunk->data_start = sink_offset(pager->sink);
}

/*
 * Levels and indices are in Parquet's hybrid encoding. That is a series of runs, each of one value
 * that repeats, or of groups of eight "bit-packed" values.
 */
static void put_repeated_run(struct buffer *out, string_id value, size_t size, size_t length)
{
	buffer_put_varint(out, length << 1);
	store_le32(buffer_reserve(out, sizeof(value)), value);
	out->size += size;
}

static void put_packed_run(struct buffer *out, struct bytes values, size_t group_size)
{
	size_t groups = (values.size + group_size - 1) / group_size;

	if (groups)
		buffer_put_varint(out, groups << 1 | 1);
	buffer_put_bytes(out, values);
	buffer_fill(out, 0, groups * group_size - values.size);
}

static void end_presences(struct presences *presences)
{
	if (presences->length)
		put_repeated_run(&presences->runs, presences->is_present, 1, presences->length);
	presences->length = 0;
}

/* Counts values, or absences. */
static ALWAYS_INLINE void add_presences(struct parquet_chunk *chunk, bool is_present, size_t count)
{
	struct presences *presences = &chunk->pager->presences;

	if (unlikely(is_present != presences->is_present))
		end_presences(presences);
	presences->is_present = is_present;
	presences->length += count;
	chunk->pager->count += count;
	chunk->absent_count += is_present ? 0 : count;
}

/* Each kind of level comes after its size in bytes. */
static void put_levels(const struct parquet_column *column, struct parquet_pager *pager)
{
	struct buffer *page = &pager->page;

	end_presences(&pager->presences);
	if (column->repeats) {
		buffer_put_le32(page, 0);
		put_packed_run(page, bytes_of(pager->repeats.data, (pager->count + 7) / 8), 1);
		store_le32(page->data, (uint32_t)(page->size - sizeof(uint32_t)));
	}
	if (column->may_be_absent) {
		buffer_put_le32(page, (uint32_t)pager->presences.runs.size);
		buffer_put_bytes(page, buffer_view(&pager->presences.runs));
	}
}

static void write_data_page(struct parquet_chunk *chunk)
{
	struct parquet_pager *pager = chunk->pager;
	struct buffer *page = &pager->page;

	assert(!chunk->absent_count || chunk->column->may_be_absent);
	put_levels(chunk->column, pager);
	if (chunk->dictionary)
		buffer_put_byte(page, (uint8_t)(8 * chunk->value_size));
	if (chunk->dictionary && !chunk->has_runs)
		put_packed_run(page, buffer_view(&pager->values), 8 * chunk->value_size);
	else if (page->size)
		buffer_put_bytes(page, buffer_view(&pager->values));
	else
		page = &pager->values;
	write_page(chunk, PAGE_DATA, page, pager->count);
	chunk->count += pager->count;
	chunk->page_count++;
	pager->count = pager->repeats.size = pager->presences.runs.size = pager->values.size = 0;
}

void parquet_put_numbers(struct parquet_chunk *chunk, const int64_t *numbers, size_t rows)
{
	struct buffer *values = &chunk->pager->values;
	size_t size = chunk->value_size, counted = 0;
	uint8_t *room = buffer_reserve(values, (rows + 1) * size);
	int64_t least = INT64_MAX, greatest = INT64_MIN;
	bool has_nulls = chunk->column->may_be_absent;

	for (size_t row = 0; row < rows; row++) {
		int64_t number = numbers[row];

		if (unlikely(number == PARQUET_NULL) && has_nulls) {
			if (row > counted)
				add_presences(chunk, true, row - counted);
			add_presences(chunk, false, 1);
			counted = row + 1;
			continue;
		}
		store_le64(room, (uint64_t)number);
		room += size;
		least = min(least, number);
		greatest = max(greatest, number);
	}
	add_presences(chunk, true, rows - counted);
	values->size = (size_t)(room - values->data);
	chunk->least = least;
	chunk->greatest = greatest;
}

static ALWAYS_INLINE void add_indices(struct parquet_chunk *chunk, const string_id *strings,
				      size_t count)
{
	struct buffer *values = &chunk->pager->values;
	size_t size = chunk->value_size;
	uint8_t *room = buffer_reserve(values, count * size + sizeof(*strings));
	bool has_empty = false;

	for (size_t i = 0; i < count; i++) {
		has_empty |= !strings[i];
		store_le32(room + i * size, strings[i]);
	}
	values->size += count * size;
	chunk->has_empty_string |= has_empty;
}

void parquet_put_strings(struct parquet_chunk *chunk, const string_id *strings, size_t rows)
{
	add_indices(chunk, strings, rows);
	add_presences(chunk, true, rows);
}

void parquet_put_runs(struct parquet_chunk *chunk, const string_id *strings, size_t rows)
{
	chunk->has_runs = true;
	for (size_t start = 0, end = 0; start < rows; start = end) {
		string_id string = strings[start];

		while (end < rows && strings[end] == string)
			end++;
		if (string)
			put_repeated_run(&chunk->pager->values, string, chunk->value_size,
					 end - start);
		add_presences(chunk, string, end - start);
	}
}

void parquet_put_list(struct parquet_chunk *chunk, const string_id *strings, size_t count)
{
	struct parquet_pager *pager = chunk->pager;

	assert(chunk->column->repeats);
	if (unlikely(pager->values.size >= PAGE_SIZE_WANTED))
		write_data_page(chunk);
	while (unlikely(8 * pager->repeats.size <= pager->count + count))
		buffer_fill(&pager->repeats, 0xff, KIB(1));
	pager->repeats.data[pager->count / 8] ^= (uint8_t)BIT(pager->count % 8);
	add_indices(chunk, strings, count);
	add_presences(chunk, count > 0, max(count, 1)); /* an empty list is one absent value */
}

static void find_bounds(const struct parquet_chunk *chunk, struct bytes *least,
			struct bytes *greatest)
{
	string_id first = chunk->has_empty_string ? 0 : 1;

	for (string_id id = first; id <= strings_count(chunk->dictionary); id++) {
		struct bytes text = strings_get(chunk->dictionary, id);

		if (id == first || bytes_compare(text, *least) < 0)
			*least = text;
		if (id == first || bytes_compare(text, *greatest) > 0)
			*greatest = text;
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
	thrift_i64(metadata, 7, sink_offset(chunk->pager->sink) - chunk->start);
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
}
