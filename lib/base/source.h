/* Input bytes, seen through a window: a mapped file, a pipe, or either behind zstd. */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"

/* Called before a read that would block. */
struct wait_hook {
	void (*call)(void *context);
	void *context;
};

struct source {
	const uint8_t *at, *end; /* the window */
	uint64_t offset; /* of `at` */
	struct bytes map; /* all of a regular file; else empty */
	mode_t mode; /* type and permissions of the file */
	struct wait_hook before_wait;

	int fd;
	bool drained;
	size_t touched; /* mapped bytes that may be resident */
	const uint8_t *released; /* where the window was at the last release */
	struct bytes mapping;
	struct buffer buffer;
	struct decompressor *decompressor;
	struct backlog *backlog; /* see source_linger() */
};

/* "-" is standard input. Errors do not name the file. Deinitialize even after one. */
MUST_CHECK struct error *source_open(struct source *source, const char *path);

/* A source over memory that the caller keeps. */
void source_init_memory(struct source *source, struct bytes contents);

void source_deinit(struct source *source);

static inline struct bytes source_window(const struct source *source)
{
	return bytes_of(source->at, (size_t)(source->end - source->at));
}

MUST_CHECK struct error *source_fill(struct source *source, size_t size);

/*
 * Widens the window to `size` bytes, or to the end of the input if that comes first. It may move
 * unless the file is mapped. Memory grows only as the bytes arrive.
 */
MUST_CHECK static inline struct error *source_need(struct source *source, size_t size)
{
	return likely(source_window(source).size >= size) ? NULL : source_fill(source, size);
}

/* Drops the pages of a mapped file from resident memory. Pointers into it stay valid. */
void source_release(struct source *source);

static inline void source_touch(struct source *source, size_t size)
{
	source->touched += size;
	if (unlikely(source->touched > MIB(80)))
		source_release(source);
}

/* Tells of a second look at mapped bytes behind the window, so that few stay resident. */
static inline void source_revisit(struct source *source, struct bytes view)
{
	if (unlikely(view.data < source->released))
		source_touch(source, view.size);
}

/* Moves past bytes of the window. They stay valid until the next source_need(). */
static inline void source_skip(struct source *source, size_t size)
{
	source->at += size;
	source->offset += size;
	source_touch(source, size);
}

/*
 * Appends a copy of the next bytes, as many as are at hand, up to a few MB. It takes none, never
 * waits, and does not move the window.
 */
void source_peek(const struct source *source, struct buffer *copy);

/* From here on, the window shows what the rest of the input decompresses to. */
void source_decompress(struct source *source);

/* Makes the rest of the input a mapped file, through a temporary one if it is not already. */
MUST_CHECK struct error *source_spool(struct source *source);

/*
 * For a reader that cannot go on yet. For that long, what comes down a pipe is put aside in a
 * temporary file, so that its writer is not held up. `is_open` says whether more may come. The
 * window does not move.
 */
MUST_CHECK struct error *source_linger(struct source *source, int milliseconds, bool *is_open);
