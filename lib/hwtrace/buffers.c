/* Indexes and reads the bytes of AUX buffers. */
#include "lib/hwtrace/buffers.h"

#include <unistd.h>

#define SEARCH_SIZE KIB(4)

void aux_buffer_deinit(struct aux_buffer *buffer)
{
	vector_deinit(&buffer->pieces);
	vector_deinit(&buffer->chunks);
	vector_deinit(&buffer->reports);
}

/* perf pads each chunk to 8 bytes, and only the offset of the next tells by how much. */
static void drop_padding(struct aux_buffer *buffer, uint64_t next_offset)
{
	struct aux_chunk *chunk = &vector_last(&buffer->chunks);
	struct aux_piece *piece = &vector_last(&buffer->pieces);
	uint64_t padding = chunk->offset + chunk->size - next_offset;

	if (padding > AUX_PADDING_MAX || padding >= piece->size)
		return;
	chunk->size -= padding;
	piece->size -= padding;
	buffer->size -= padding;
}

void aux_buffer_add(struct aux_buffer *buffer, const struct record_aux_data *data, int fd,
		    uint64_t file_offset)
{
	if (!data->data.size)
		return;
	if (!buffer->chunk_is_open) {
		if (buffer->chunks.count)
			drop_padding(buffer, data->offset);
		vector_push(&buffer->chunks,
			    (struct aux_chunk){ buffer->size, 0, data->offset, data->reference });
	}
	buffer->chunk_is_open = data->remaining;
	vector_push(&buffer->pieces,
		    (struct aux_piece){ buffer->size, data->data.size, fd, file_offset });
	vector_last(&buffer->chunks).size += data->data.size;
	buffer->size += data->data.size;
}

static int compare_position(const void *key, const void *item)
{
	uint64_t position = *(const uint64_t *)key;
	const struct aux_piece *piece = item;

	return position < piece->position ? -1 : position - piece->position >= piece->size;
}

struct bytes aux_buffer_read(const struct aux_buffer *buffer, uint64_t position, size_t size,
			     struct buffer *to)
{
	to->size = 0;
	while (to->size < size && position < buffer->size) {
		const struct aux_piece *piece = bsearch(&position, buffer->pieces.items,
							buffer->pieces.count, sizeof(*piece),
							compare_position);
		uint64_t skipped = position - piece->position;
		size_t wanted = min(size - to->size, piece->size - skipped);
		ssize_t got = pread(piece->fd, buffer_reserve(to, wanted), wanted,
				    (off_t)(piece->file_offset + skipped));

		if (got <= 0)
			break;
		to->size += (size_t)got;
		position += (size_t)got;
	}
	return buffer_view(to);
}

uint64_t aux_buffer_find(const struct aux_buffer *buffer, uint64_t start, uint64_t end,
			 struct bytes pattern)
{
	AUTO_BUFFER struct buffer window = {};

	for (; start < end; start += SEARCH_SIZE) {
		struct bytes read = aux_buffer_read(buffer, start,
						    min(end - start, SEARCH_SIZE + pattern.size),
						    &window);
		const uint8_t *found =
			read.size ? memmem(read.data, read.size, pattern.data, pattern.size) : NULL;

		if (found)
			return start + (uint64_t)(found - read.data);
	}
	return end;
}
