/*
 * Buffered output to a descriptor, optionally through zstd. Writers append to `buffer` and call
 * sink_poll() between records or lines. The first failure is kept, and later output is dropped.
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct sink {
	struct buffer buffer;
	uint64_t flushed; /* bytes that have left the buffer */
	struct error *error;
	int fd; /* stays the caller's; with -1, everything stays in the buffer */

	struct ZSTD_CCtx_s *zstd;
	struct buffer packed;
};

void sink_init(struct sink *sink, int fd);
void sink_deinit(struct sink *sink);

/* Compresses all output, with checksums. Call it before anything is flushed. */
void sink_compress(struct sink *sink);

/* Writes the buffer out, though a compressor may hold some back. */
void sink_drain(struct sink *sink);

/* Makes everything so far visible to the reader. */
void sink_flush(struct sink *sink);

/* Flushes, ends the compressed frame, and hands over the first failure. */
MUST_CHECK struct error *sink_finish(struct sink *sink);

static inline void sink_poll(struct sink *sink)
{
	if (unlikely(sink->buffer.size >= KIB(64)))
		sink_drain(sink);
}

/* How many bytes have been appended, before compression. */
static inline uint64_t sink_offset(const struct sink *sink)
{
	return sink->flushed + sink->buffer.size;
}
