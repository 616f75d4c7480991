/* A growable run of bytes. */
#include "lib/base/buffer.h"

#include <stdio.h>

static const char hex_digits[] = "0123456789abcdef";

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	for (size_t room = 128;;) {
		va_list arguments;

		va_start(arguments, format);
		int size = vsnprintf((char *)buffer_reserve(buffer, room), room, format, arguments);
		va_end(arguments);

		if (size < 0)
			memory_exhausted();
		if ((size_t)size < room) {
			buffer->size += (size_t)size;
			return;
		}
		room = (size_t)size + 1;
	}
}

/* Appends padding and room for `digits`, and returns the end of that room. */
static ALWAYS_INLINE uint8_t *put_field(struct buffer *buffer, unsigned int digits,
					unsigned int width, char pad)
{
	unsigned int size = max(digits, width);
	uint8_t *field = buffer_reserve(buffer, size + 16);

	/* A fill of constant size is one instruction. */
	if (size <= 16)
		memset(field, pad, 16);
	else
		memset(field, pad, size);
	buffer->size += size;
	return field + size;
}

static unsigned int count_digits(uint64_t value)
{
	static const uint64_t powers[] = {
		1,
		10,
		100,
		1000,
		10000,
		100000,
		1000000,
		10000000,
		100000000,
		1000000000,
		10000000000,
		100000000000,
		1000000000000,
		10000000000000,
		100000000000000,
		1000000000000000,
		10000000000000000,
		100000000000000000,
		1000000000000000000,
		10000000000000000000U,
	};
	/* 1233 / 4096 is just below log10(2), so this is right or one short. */
	unsigned int guess = (64 - (unsigned int)__builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= powers[guess]);
}

static ALWAYS_INLINE void put_decimal(struct buffer *buffer, uint64_t value, bool negative,
				      unsigned int width, char pad)
{
	uint8_t *at = put_field(buffer, count_digits(value) + negative, width, pad);

	/* Two digits a step halve the chain of divisions. */
	for (; value >= 100; value /= 100) {
		*--at = (uint8_t)('0' + (unsigned int)(value % 100) % 10);
		*--at = (uint8_t)('0' + (unsigned int)(value % 100) / 10);
	}
	*--at = (uint8_t)('0' + (unsigned int)value % 10);
	if (value >= 10)
		*--at = (uint8_t)('0' + (unsigned int)value / 10);
	if (negative)
		*--at = '-';
}

void buffer_put_decimal(struct buffer *buffer, uint64_t value, unsigned int width)
{
	put_decimal(buffer, value, false, width, ' ');
}

void buffer_put_signed(struct buffer *buffer, int64_t value, unsigned int width)
{
	put_decimal(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0, width, ' ');
}

void buffer_put_zero_padded(struct buffer *buffer, uint64_t value, unsigned int width)
{
	put_decimal(buffer, value, false, width, '0');
}

void buffer_put_hex(struct buffer *buffer, uint64_t value, unsigned int width)
{
	unsigned int digits = (67 - (unsigned int)__builtin_clzll(value | 1)) / 4;
	uint8_t *at = put_field(buffer, digits, width, ' ');

	do
		*--at = (uint8_t)hex_digits[value & 15];
	while (value >>= 4);
}

void buffer_put_hex_bytes(struct buffer *buffer, struct bytes view)
{
	for (size_t i = 0; i < view.size; i++) {
		buffer_put_byte(buffer, (uint8_t)hex_digits[view.data[i] >> 4]);
		buffer_put_byte(buffer, (uint8_t)hex_digits[view.data[i] & 15]);
	}
}

void buffer_end_long_blob(struct buffer *buffer, size_t start)
{
	size_t size = buffer->size - start;
	uint8_t length[VARINT_SIZE_MAX];
	size_t extra = varint_encode(length, size) - 1;

	buffer_reserve(buffer, extra);
	memmove(buffer->data + start + extra, buffer->data + start, size);
	memcpy(buffer->data + start - 1, length, extra + 1);
	buffer->size += extra;
}
