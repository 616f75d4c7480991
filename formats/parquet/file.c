/* A Parquet file: row groups between two magic words, and a footer that says where they are. */
#include "formats/parquet/file.h"

#include <zstd.h>

void parquet_file_init(struct parquet_file *file, struct sink *sink,
		       const struct parquet_node *schema)
{
	*file = (struct parquet_file){ .pager = { sink, ZSTD_createCCtx() } };
	if (!file->pager.zstd)
		memory_exhausted();
	/* Readers check this one, whereas most ignore the format's own. */
	ZSTD_CCtx_setParameter(file->pager.zstd, ZSTD_c_checksumFlag, 1);
	parquet_schema_init(&file->schema, schema);
}

void parquet_file_deinit(struct parquet_file *file)
{
	ZSTD_freeCCtx(file->pager.zstd);
	parquet_pager_deinit(&file->pager);
	parquet_schema_deinit(&file->schema);
	buffer_deinit(&file->chunks);
	buffer_deinit(&file->groups);
	buffer_deinit(&file->notes);
}

/* Not before there is something to write, so that bad input leaves no output. */
static void begin_file(struct parquet_file *file)
{
	if (!sink_offset(file->pager.sink))
		buffer_put_string(&file->pager.sink->buffer, PARQUET_MAGIC);
}

static void end_column(struct parquet_file *file)
{
	parquet_chunk_finish(&file->chunk, &file->chunks);
	file->raw_size += file->chunk.raw_size;
}

struct parquet_chunk *parquet_next_column(struct parquet_file *file,
					  const struct strings *dictionary)
{
	assert(file->columns_begun < file->schema.columns.count);
	begin_file(file);
	if (file->columns_begun)
		end_column(file);
	parquet_chunk_init(&file->chunk, &file->pager,
			   &file->schema.columns.items[file->columns_begun++], dictionary);
	return &file->chunk;
}

void parquet_end_group(struct parquet_file *file, uint64_t rows)
{
	struct thrift group = { &file->groups };

	assert(file->columns_begun == file->schema.columns.count);
	end_column(file);
	thrift_list(&group, 1, THRIFT_STRUCT, file->columns_begun);
	buffer_put_bytes(group.out, buffer_view(&file->chunks));
	thrift_i64(&group, 2, file->raw_size);
	thrift_i64(&group, 3, rows);
	thrift_end(&group);
	file->group_count++;
	file->row_count += rows;
	file->columns_begun = file->chunks.size = file->raw_size = 0;
}

void parquet_add_note(struct parquet_file *file, const char *key, struct bytes value)
{
	struct thrift note = { &file->notes };

	thrift_binary(&note, 1, bytes_of_string(key));
	thrift_binary(&note, 2, value);
	thrift_end(&note);
	file->note_count++;
}

void parquet_file_finish(struct parquet_file *file)
{
	struct buffer *out = &file->pager.sink->buffer;
	struct thrift footer = { out };

	begin_file(file);

	size_t start = out->size;

	thrift_i32(&footer, 1, 1); /* the format's version */
	thrift_list(&footer, 2, THRIFT_STRUCT, file->schema.node_count);
	parquet_schema_put(&file->schema, out);
	thrift_i64(&footer, 3, file->row_count);
	thrift_list(&footer, 4, THRIFT_STRUCT, file->group_count);
	buffer_put_bytes(out, buffer_view(&file->groups));
	thrift_list(&footer, 5, THRIFT_STRUCT, file->note_count);
	buffer_put_bytes(out, buffer_view(&file->notes));
	/* Not the release's version, since a file's name in a store follows from its bytes. */
	thrift_binary(&footer, 6, bytes_of_string("tracepipe version 1.0.0 (build 1)"));
	/* Readers trust a column's statistics only if its sort order is stated. */
	thrift_list(&footer, 7, THRIFT_STRUCT, file->schema.columns.count);
	for (size_t i = 0; i < file->schema.columns.count; i++) {
		struct thrift order = { out };

		thrift_empty_struct(&order, 1);
		thrift_end(&order);
	}
	thrift_end(&footer);
	buffer_put_le32(out, (uint32_t)(out->size - start));
	buffer_put_string(out, PARQUET_MAGIC);
}
