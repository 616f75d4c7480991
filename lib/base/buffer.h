/* A growable run of bytes, with what text and binary writers append. Zeroed, it is empty. */
#pragma once

#include "lib/base/bytes.h"

#define VARINT_SIZE_MAX 10

struct buffer {
	uint8_t *data;
	size_t size, capacity;
};

void buffer_deinit(struct buffer *buffer);
#define AUTO_BUFFER CLEANUP(buffer_deinit)

/* Room for `size` more bytes. The caller fills some, and adds them to buffer->size. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (unlikely(size >= buffer->capacity - buffer->size))
		buffer->data = vector_grow(buffer->data, &buffer->capacity, buffer->size + size + 1,
					   1);
	return buffer->data + buffer->size;
}

static inline struct bytes buffer_view(const struct buffer *buffer)
{
	return bytes_of(buffer->data, buffer->size);
}

/* The contents as a C string, valid until the next change. */
static inline char *buffer_string(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return (char *)buffer->data;
}

static inline void buffer_put(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

static inline void buffer_put_bytes(struct buffer *buffer, struct bytes view)
{
	buffer_put(buffer, view.data, view.size);
}

static inline void buffer_put_string(struct buffer *buffer, const char *text)
{
	buffer_put(buffer, text, strlen(text));
}

static inline void buffer_put_byte(struct buffer *buffer, uint8_t byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer->size++;
}

static inline void buffer_fill(struct buffer *buffer, uint8_t byte, size_t count)
{
	memset(buffer_reserve(buffer, count), byte, count);
	buffer->size += count;
}

/* Text. A number is padded with spaces on its left to `width`. */

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_put_decimal(struct buffer *buffer, uint64_t value, unsigned int width);
void buffer_put_signed(struct buffer *buffer, int64_t value, unsigned int width);
void buffer_put_hex(struct buffer *buffer, uint64_t value, unsigned int width);
void buffer_put_zero_padded(struct buffer *buffer, uint64_t value, unsigned int width);
void buffer_put_hex_bytes(struct buffer *buffer, struct bytes view);

/* Binary, as cursor.h reads it. */

static inline void buffer_put_le16(struct buffer *buffer, uint16_t value)
{
	store_le16(buffer_reserve(buffer, sizeof(value)), value);
	buffer->size += sizeof(value);
}

static inline void buffer_put_le32(struct buffer *buffer, uint32_t value)
{
	store_le32(buffer_reserve(buffer, sizeof(value)), value);
	buffer->size += sizeof(value);
}

static inline void buffer_put_le64(struct buffer *buffer, uint64_t value)
{
	store_le64(buffer_reserve(buffer, sizeof(value)), value);
	buffer->size += sizeof(value);
}

/* Writes at most VARINT_SIZE_MAX bytes, and returns how many. */
static inline size_t varint_encode(uint8_t *to, uint64_t value)
{
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		to[size++] = (uint8_t)(value | 0x80);
	to[size++] = (uint8_t)value;
	return size;
}

static inline void buffer_put_varint(struct buffer *buffer, uint64_t value)
{
	size_t size = varint_encode(buffer_reserve(buffer, VARINT_SIZE_MAX), value);

	buffer->size += size;
}

static inline void buffer_put_zigzag(struct buffer *buffer, int64_t value)
{
	buffer_put_varint(buffer, ((uint64_t)value << 1) ^ (uint64_t)(value >> 63));
}

static inline void buffer_put_blob(struct buffer *buffer, struct bytes view)
{
	buffer_put_varint(buffer, view.size);
	buffer_put_bytes(buffer, view);
}

/* Opens a blob whose length is not known yet. The result is for buffer_end_blob(). */
static inline size_t buffer_begin_blob(struct buffer *buffer)
{
	buffer_put_byte(buffer, 0);
	return buffer->size;
}

void buffer_end_long_blob(struct buffer *buffer, size_t start);

static inline void buffer_end_blob(struct buffer *buffer, size_t start)
{
	if (likely(buffer->size - start < 0x80))
		buffer->data[start - 1] = (uint8_t)(buffer->size - start);
	else
		buffer_end_long_blob(buffer, start);
}
