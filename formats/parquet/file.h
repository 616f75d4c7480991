/*
 * A Parquet file, written as it goes. It knows only as much of the format as our table needs.
 * A row group is written a column at a time, in the order of the schema:
 *
 *	struct parquet_chunk *chunk = parquet_next_column(&file, dictionary);
 *	...its rows, by parquet_put_ calls, then the next column...
 *	parquet_end_group(&file, rows);
 */
#pragma once

#include "formats/parquet/chunk.h"

#define PARQUET_MAGIC "PAR1"

struct parquet_file {
	struct parquet_pager pager;
	struct parquet_schema schema;

	/* Of the open row group. */
	struct parquet_chunk chunk;
	size_t columns_begun;
	uint64_t raw_size;
	struct buffer chunks;

	/* For the footer. */
	struct buffer groups, notes;
	uint64_t group_count, note_count, row_count;
};

void parquet_file_init(struct parquet_file *file, struct sink *sink,
		       const struct parquet_node *schema);
void parquet_file_deinit(struct parquet_file *file);

/* `dictionary` is NULL for numbers. It must not change until the group ends. */
struct parquet_chunk *parquet_next_column(struct parquet_file *file,
					  const struct strings *dictionary);
void parquet_end_group(struct parquet_file *file, uint64_t rows);

/* Adds to the file's metadata. The value must be UTF-8. */
void parquet_add_note(struct parquet_file *file, const char *key, struct bytes value);

/* Writes the footer, without which no reader takes the file. The notes are near its end. */
void parquet_file_finish(struct parquet_file *file);
