/* The values of one column in one row group, written page by page. */
#pragma once

#include "formats/parquet/schema.h"
#include "lib/base/sink.h"
#include "lib/base/strings.h"

/* A bit for each value, in runs of equal ones. */
struct levels {
	struct buffer runs;
	size_t length; /* of the run that is not in there yet */
	bool level;
};

struct parquet_chunk {
	struct sink *sink;
	struct ZSTD_CCtx_s *zstd;
	const struct parquet_column *column;
	const struct strings *dictionary; /* NULL for numbers */
	bool *is_used; /* for each of its strings */
	size_t value_size;
	bool has_runs;

	uint64_t start, data_start; /* in the file */
	uint64_t raw_size, count, absent_count, page_count;
	int64_t least, greatest;

	/* The page that is being filled. */
	struct levels repeats, presences;
	struct buffer values;
	size_t count_in_page;
	struct buffer page, packed;
};

/* A column of strings has a dictionary, whose numbers are its values. */
void parquet_chunk_init(struct parquet_chunk *chunk, struct sink *sink, struct ZSTD_CCtx_s *zstd,
			const struct parquet_column *column, const struct strings *dictionary);

/* Writes the last page, appends the ColumnChunk to `metadata`, and frees the chunk. */
void parquet_chunk_finish(struct parquet_chunk *chunk, struct buffer *metadata);

/* One row of strings. No items are a null, or an empty list. */
void parquet_put_strings(struct parquet_chunk *chunk, const string_id *items, size_t count);

/* Rows that all have one string, or with 0 a null. A chunk takes only these, or none of them. */
void parquet_put_run(struct parquet_chunk *chunk, string_id string, size_t rows);

/* One row of a column of numbers. */
void parquet_put_number(struct parquet_chunk *chunk, int64_t number);
void parquet_put_null(struct parquet_chunk *chunk);
