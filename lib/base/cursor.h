/*
 * The bounds-checked reader behind all binary parsing. A read past the end gives zero and sets
 * `failed`, which stays set, so a parser reads a whole structure and checks once.
 */
#pragma once

#include "lib/base/bytes.h"
#include "lib/base/error.h"

struct cursor {
	const uint8_t *at, *end;
	uint64_t offset; /* of the structure in its file, for messages */
	bool big_endian;
	bool failed;
};

static inline struct cursor cursor_over(struct bytes view, uint64_t offset, bool big_endian)
{
	const uint8_t *start = view.data ? view.data : (const uint8_t *)"";

	return (struct cursor){ start, start + view.size, offset, big_endian, false };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->failed = true;
}

/* An error that calls `what` malformed, if the cursor has failed. */
MUST_CHECK static inline struct error *cursor_check(const struct cursor *cursor, const char *what)
{
	return unlikely(cursor->failed) ? error_damaged(cursor->offset, "malformed %s", what) :
					  NULL;
}

static inline struct bytes cursor_bytes(struct cursor *cursor, uint64_t size)
{
	if (unlikely(size > cursor_left(cursor))) {
		cursor_fail(cursor);
		return bytes_of(cursor->end, 0);
	}
	cursor->at += size;
	return bytes_of(cursor->at - size, size);
}

/* `count` items, without overflow whatever the count. */
static inline struct bytes cursor_array(struct cursor *cursor, uint64_t count, size_t item_size)
{
	uint64_t size;

	return cursor_bytes(cursor,
			    __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

static inline struct bytes cursor_rest(struct cursor *cursor)
{
	return cursor_bytes(cursor, cursor_left(cursor));
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size)
{
	cursor_bytes(cursor, size);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	struct bytes view = cursor_bytes(cursor, 1);

	return view.size ? view.data[0] : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	struct bytes view = cursor_bytes(cursor, 2);

	return view.size ? load_u16(view.data, cursor->big_endian) : 0;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	struct bytes view = cursor_bytes(cursor, 4);

	return view.size ? load_u32(view.data, cursor->big_endian) : 0;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	struct bytes view = cursor_bytes(cursor, 8);

	return view.size ? load_u64(view.data, cursor->big_endian) : 0;
}

/* Unsigned LEB128. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
	const uint8_t *at = cursor->at, *end = cursor->end;
	uint64_t value = 0;

	if (likely(at < end && *at < 0x80))
		return *cursor->at++;
	for (unsigned int shift = 0; shift < 64 && at < end; shift += 7) {
		uint8_t byte = *at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			cursor->at = at;
			return value;
		}
	}
	cursor_fail(cursor);
	return 0;
}

/* A signed number, as a varint whose lowest bit is the sign. */
static inline int64_t cursor_zigzag(struct cursor *cursor)
{
	uint64_t value = cursor_varint(cursor);

	return (int64_t)((value >> 1) ^ -(value & 1));
}

/* A varint length, and that many bytes. */
static inline struct bytes cursor_blob(struct cursor *cursor)
{
	return cursor_bytes(cursor, cursor_varint(cursor));
}

/* Text up to a NUL, which is required and skipped. */
static inline struct bytes cursor_string(struct cursor *cursor)
{
	struct bytes text = bytes_until_nul(bytes_of(cursor->at, cursor_left(cursor)));

	cursor_skip(cursor, text.size + 1);
	return cursor->failed ? bytes_of(cursor->end, 0) : text;
}
