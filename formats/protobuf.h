/* Appends the fields of Protocol Buffers messages. */
#pragma once

#include "lib/base/text.h"

enum { WIRE_VARINT = 0, WIRE_BLOB = 2 };

/* Any integer or enumeration; a negative one is sign-extended. */
static inline void protobuf_number(struct buffer *out, uint32_t field, uint64_t value)
{
	buffer_put_varint(out, field << 3 | WIRE_VARINT);
	buffer_put_varint(out, value);
}

/* Opens a nested message or a packed list. The result is for buffer_end_blob(). */
static inline size_t protobuf_begin(struct buffer *out, uint32_t field)
{
	buffer_put_varint(out, field << 3 | WIRE_BLOB);
	return buffer_begin_blob(out);
}

/* A string must be UTF-8, so what is not is escaped, and control characters with it. */
static inline void protobuf_text(struct buffer *out, uint32_t field, struct bytes text)
{
	size_t start = protobuf_begin(out, field);

	text_escape(out, text, NULL);
	buffer_end_blob(out, start);
}

static inline void protobuf_bytes(struct buffer *out, uint32_t field, struct bytes data)
{
	buffer_put_varint(out, field << 3 | WIRE_BLOB);
	buffer_put_blob(out, data);
}
