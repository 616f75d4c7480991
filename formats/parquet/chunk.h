/* The values of one column in one row group, written page by page. */
#pragma once

#include "formats/parquet/schema.h"
#include "lib/base/sink.h"
#include "lib/base/strings.h"

/* Stands for a null in a column of numbers that may have them. */
#define PARQUET_NULL INT64_MIN

/* Whether each value is present, in runs of equal answers. */
struct presences {
	struct buffer runs;
	size_t length; /* of the run that is not in there yet */
	bool is_present;
};

/* What the chunks of a file use in turn. Set the first two, and zero the rest. */
struct parquet_pager {
	struct sink *sink;
	struct ZSTD_CCtx_s *zstd;

	/* The page that is being filled. */
	size_t count;
	struct buffer repeats; /* a bit for each value, which is clear if that starts a row */
	struct presences presences;
	struct buffer values;

	struct buffer page, packed;
};

void parquet_pager_deinit(struct parquet_pager *pager);

struct parquet_chunk {
	struct parquet_pager *pager;
	const struct parquet_column *column;
	const struct strings *dictionary; /* NULL for numbers */
	size_t value_size;
	bool has_runs;

	uint64_t start, data_start; /* in the file */
	uint64_t raw_size, count, absent_count, page_count;
	int64_t least, greatest; /* of numbers */
	bool has_empty_string;
};

/* A column of strings has a dictionary. Each string in that but the empty one must be used. */
void parquet_chunk_init(struct parquet_chunk *chunk, struct parquet_pager *pager,
			const struct parquet_column *column, const struct strings *dictionary);

/* Writes the last page, and appends the ColumnChunk to `metadata`. */
void parquet_chunk_finish(struct parquet_chunk *chunk, struct buffer *metadata);

/* These and parquet_put_runs() take all rows of its column at once. */
void parquet_put_numbers(struct parquet_chunk *chunk, const int64_t *numbers, size_t rows);
void parquet_put_strings(struct parquet_chunk *chunk, const string_id *strings, size_t rows);

/* For strings that seldom change from one row to the next. Here, 0 is a null. */
void parquet_put_runs(struct parquet_chunk *chunk, const string_id *strings, size_t rows);

/* One row of a column of lists. */
void parquet_put_list(struct parquet_chunk *chunk, const string_id *strings, size_t count);
