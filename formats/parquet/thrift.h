/* Appends structs in Thrift's compact protocol, in which Parquet keeps its metadata. */
#pragma once

#include "lib/base/buffer.h"

enum thrift_type {
	THRIFT_TRUE = 1,
	THRIFT_I32 = 5,
	THRIFT_I64 = 6,
	THRIFT_BINARY = 8,
	THRIFT_LIST = 9,
	THRIFT_STRUCT = 12,
};

/* An open struct. To start one that is no field, such as an item of a list, just set `out`. */
struct thrift {
	struct buffer *out;
	unsigned int last_field;
};

/* Fields must come in the order of their numbers, at most 15 apart. */
static inline void thrift_field(struct thrift *in, unsigned int field, enum thrift_type type)
{
	assert(field > in->last_field && field - in->last_field <= 15);
	buffer_put_byte(in->out, (uint8_t)((field - in->last_field) << 4 | type));
	in->last_field = field;
}

static inline void thrift_i32(struct thrift *in, unsigned int field, size_t value)
{
	assert(value <= INT32_MAX);
	thrift_field(in, field, THRIFT_I32);
	buffer_put_zigzag(in->out, (int64_t)value);
}

static inline void thrift_i64(struct thrift *in, unsigned int field, uint64_t value)
{
	thrift_field(in, field, THRIFT_I64);
	buffer_put_zigzag(in->out, (int64_t)value);
}

static inline void thrift_binary(struct thrift *in, unsigned int field, struct bytes value)
{
	thrift_field(in, field, THRIFT_BINARY);
	buffer_put_blob(in->out, value);
}

/* The items follow: numbers by buffer_put_zigzag(), strings by buffer_put_blob(), or structs. */
static inline void thrift_list(struct thrift *in, unsigned int field, enum thrift_type type,
			       size_t count)
{
	thrift_field(in, field, THRIFT_LIST);
	buffer_put_byte(in->out, (uint8_t)(min(count, 15) << 4 | type));
	if (count >= 15)
		buffer_put_varint(in->out, count);
}

static inline struct thrift thrift_struct(struct thrift *in, unsigned int field)
{
	thrift_field(in, field, THRIFT_STRUCT);
	return (struct thrift){ in->out };
}

static inline void thrift_end(struct thrift *in)
{
	buffer_put_byte(in->out, 0);
}

static inline void thrift_empty_struct(struct thrift *in, unsigned int field)
{
	struct thrift empty = thrift_struct(in, field);

	thrift_end(&empty);
}
