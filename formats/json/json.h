/* Appends JSON. Commas come by themselves, from what the buffer ends with. */
#pragma once

#include "lib/base/buffer.h"

/* Starts a value of an array, or with `key`, which needs no escaping, a member of an object. */
static inline void json_next(struct buffer *out, const char *key)
{
	uint8_t last = out->size ? out->data[out->size - 1] : '\n';

	if (last != '{' && last != '[' && last != '\n')
		buffer_put_byte(out, ',');
	if (!key)
		return;
	buffer_put_byte(out, '"');
	buffer_put_string(out, key);
	buffer_put_string(out, "\":");
}

/* `bracket` is '{' or '['. Close it with buffer_put_byte(). */
static inline void json_open(struct buffer *out, const char *key, char bracket)
{
	json_next(out, key);
	buffer_put_byte(out, (uint8_t)bracket);
}

/* A string with its quotes. Invalid UTF-8 becomes U+FFFD, and no control character stays raw. */
void json_put_string(struct buffer *out, struct bytes text);

static inline void json_bytes(struct buffer *out, const char *key, struct bytes text)
{
	json_next(out, key);
	json_put_string(out, text);
}

static inline void json_string(struct buffer *out, const char *key, const char *text)
{
	json_bytes(out, key, bytes_of_string(text));
}

static inline void json_unsigned(struct buffer *out, const char *key, uint64_t value)
{
	json_next(out, key);
	buffer_put_decimal(out, value, 0);
}

static inline void json_signed(struct buffer *out, const char *key, int64_t value)
{
	json_next(out, key);
	buffer_put_signed(out, value, 0);
}

static inline void json_bool(struct buffer *out, const char *key, bool value)
{
	json_next(out, key);
	buffer_put_string(out, value ? "true" : "false");
}

/* As a string, since most readers of JSON cannot hold 64 bits in a number. */
static inline void json_hex(struct buffer *out, const char *key, uint64_t value)
{
	json_next(out, key);
	buffer_put_string(out, "\"0x");
	buffer_put_hex(out, value, 0);
	buffer_put_byte(out, '"');
}

/* As a string, with two hexadecimal digits for each byte. */
static inline void json_hex_bytes(struct buffer *out, const char *key, struct bytes bytes)
{
	json_next(out, key);
	buffer_put_byte(out, '"');
	buffer_put_hex_bytes(out, bytes);
	buffer_put_byte(out, '"');
}

/* Opens a string whose text needs no escaping. Close it with buffer_put_byte(). */
static inline void json_open_string(struct buffer *out, const char *key)
{
	json_open(out, key, '"');
}
