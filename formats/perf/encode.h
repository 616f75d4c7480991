/* Appends numbers and strings as perf.data has them, in either byte order. */
#pragma once

#include "lib/base/buffer.h"

struct perf_encoder {
	struct buffer *out;
	bool big_endian;
};

static inline void perf_put_u16(struct perf_encoder to, uint16_t value)
{
	buffer_put_le16(to.out, to.big_endian ? __builtin_bswap16(value) : value);
}

static inline void perf_put_u32(struct perf_encoder to, uint32_t value)
{
	buffer_put_le32(to.out, to.big_endian ? __builtin_bswap32(value) : value);
}

static inline void perf_put_u64(struct perf_encoder to, uint64_t value)
{
	buffer_put_le64(to.out, to.big_endian ? __builtin_bswap64(value) : value);
}

/* Text, and NULs up to a multiple of 8 bytes. */
static inline void perf_put_name(struct perf_encoder to, struct bytes text)
{
	buffer_put_bytes(to.out, text);
	buffer_fill(to.out, 0, 8 - text.size % 8);
}
