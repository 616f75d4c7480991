/* Input bytes, seen through a window. */
#include "lib/base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "lib/base/duration.h"
#include "lib/base/file.h"

#define READ_SIZE KIB(256)
#define PEEK_SIZE MIB(2)

struct decompressor {
	struct source packed;
	ZSTD_DCtx *context;
	bool in_frame;
	bool has_output; /* the last call filled its buffer, so more may be waiting */
};

/* Bytes that have left the pipe and not yet reached the window. */
struct backlog {
	int fd;
	off_t start, end;
	bool pipe_has_ended;
};

void source_init_memory(struct source *source, struct bytes contents)
{
	*source = (struct source){
		.at = contents.data,
		.end = contents.data + contents.size,
		.map = contents,
		.mode = S_IFREG | 0666,
		.fd = -1,
		.drained = true,
	};
}

/* Maps the file and shows it from `start` on. */
static struct error *map_file(struct source *source, int fd, size_t size, size_t start)
{
	const uint8_t *data = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (data == MAP_FAILED)
		return error_errno("cannot map %zu bytes", size);
	source->mapping = bytes_of(data, size);
	source->map = bytes_of(data + start, size - start);
	source->at = source->map.data;
	source->end = data + size;
	source->offset = 0;
	source->drained = true;
	return NULL;
}

struct error *source_open(struct source *source, const char *path)
{
	struct stat status;

	*source = (struct source){};
	source->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
					 fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (source->fd < 0 || fstat(source->fd, &status))
		return error_errno("cannot open");
	source->mode = status.st_mode;
	if (!S_ISREG(status.st_mode))
		return NULL;

	off_t start = lseek(source->fd, 0, SEEK_CUR);

	if (start < 0 || start >= status.st_size)
		return NULL;
	TRY(map_file(source, source->fd, (size_t)status.st_size, (size_t)start));
	close(source->fd);
	source->fd = -1;
	return NULL;
}

static void release_own(struct source *source)
{
	if (source->mapping.size)
		munmap((void *)source->mapping.data, source->mapping.size);
	close_indirect(&source->fd);
	if (source->backlog)
		close_indirect(&source->backlog->fd);
	free(source->backlog);
	buffer_deinit(&source->buffer);
}

void source_deinit(struct source *source)
{
	if (source->decompressor) {
		release_own(&source->decompressor->packed);
		ZSTD_freeDCtx(source->decompressor->context);
		free(source->decompressor);
	}
	release_own(source);
	*source = (struct source){ .fd = -1 };
}

void source_release(struct source *source)
{
	source->touched = 0;
	if (!source->mapping.size)
		return;
	madvise((void *)source->mapping.data, source->mapping.size, MADV_DONTNEED);
	source->released = source->at;
}

static struct error *put_aside(struct source *source)
{
	struct backlog *backlog = source->backlog;
	uint8_t piece[KIB(64)];
	ssize_t size = read(source->fd, piece, sizeof(piece));

	if (size < 0)
		return errno == EINTR ? NULL : error_errno("cannot read");
	backlog->pipe_has_ended = !size;
	backlog->end += size;
	if (backlog->fd < 0)
		TRY(file_create_scratch(&backlog->fd));
	return error_wrap(file_write_all(backlog->fd, bytes_of(piece, (size_t)size)),
			  "temporary file");
}

struct error *source_linger(struct source *source, int milliseconds, bool *is_open)
{
	uint64_t end = duration_now() + (uint64_t)milliseconds * 1000000;

	if (source->decompressor)
		source = &source->decompressor->packed;
	if (!source->backlog) {
		source->backlog = xnew(struct backlog);
		*source->backlog = (struct backlog){ .fd = -1, .pipe_has_ended = source->drained };
	}
	do {
		struct pollfd ready = { source->backlog->pipe_has_ended ? -1 : source->fd, POLLIN };

		if (poll(&ready, 1, milliseconds) > 0)
			TRY(put_aside(source));
	} while (duration_now() < end);
	*is_open = !source->backlog->pipe_has_ended;
	return NULL;
}

static struct error *read_backlog(struct source *source)
{
	struct backlog *backlog = source->backlog;
	ssize_t size = pread(backlog->fd, buffer_reserve(&source->buffer, READ_SIZE), READ_SIZE,
			     backlog->start);

	if (size <= 0)
		return error_errno("cannot read a temporary file");
	/* This gives the space back, where the file system can. */
	fallocate(backlog->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, backlog->start);
	source->buffer.size += (size_t)size;
	backlog->start += size;
	return NULL;
}

static struct error *read_more(struct source *source)
{
	struct pollfd ready = { .fd = source->fd, .events = POLLIN };

	if (source->backlog && source->backlog->start < source->backlog->end)
		return read_backlog(source);
	if (source->before_wait.call && poll(&ready, 1, 0) <= 0)
		source->before_wait.call(source->before_wait.context);

	ssize_t size = read(source->fd, buffer_reserve(&source->buffer, READ_SIZE), READ_SIZE);

	if (size < 0)
		return errno == EINTR ? NULL : error_errno("cannot read");
	source->buffer.size += (size_t)size;
	source->drained = !size;
	return NULL;
}

static struct error *decompress_more(struct source *source)
{
	struct decompressor *zstd = source->decompressor;

	if (!zstd->has_output) {
		TRY(source_need(&zstd->packed, 1));
		source->drained = !source_window(&zstd->packed).size;
		if (source->drained && zstd->in_frame)
			return error_damaged(zstd->packed.offset,
					     "the compressed data is cut short");
		if (source->drained)
			return NULL;
	}

	ZSTD_inBuffer in = { zstd->packed.at, source_window(&zstd->packed).size, 0 };
	ZSTD_outBuffer out = { buffer_reserve(&source->buffer, READ_SIZE), READ_SIZE, 0 };
	size_t status = ZSTD_decompressStream(zstd->context, &out, &in);

	if (ZSTD_isError(status))
		return error_damaged(zstd->packed.offset, "the compressed data is damaged (%s)",
				     ZSTD_getErrorName(status));
	source_skip(&zstd->packed, in.pos);
	source->buffer.size += out.pos;
	zstd->in_frame = status != 0;
	zstd->has_output = zstd->in_frame && out.pos == out.size;
	return NULL;
}

struct error *source_fill(struct source *source, size_t size)
{
	struct bytes unread = source_window(source);
	struct error *error = NULL;

	if (source->drained)
		return NULL;
	if (unread.size)
		memmove(source->buffer.data, unread.data, unread.size);
	source->buffer.size = unread.size;
	buffer_reserve(&source->buffer, READ_SIZE);
	while (!error && !source->drained && source->buffer.size < size)
		error = source->decompressor ? decompress_more(source) : read_more(source);
	source->at = source->buffer.data;
	source->end = source->at + source->buffer.size;
	return error;
}

void source_peek(const struct source *source, struct buffer *copy)
{
	size_t size = min(source_window(source).size, PEEK_SIZE);
	int ends[2];

	buffer_put(copy, source->at, size);
	if (size == PEEK_SIZE || source->decompressor || !S_ISFIFO(source->mode) ||
	    (source->backlog && source->backlog->start < source->backlog->end) ||
	    pipe2(ends, O_CLOEXEC))
		return;
	/* tee() copies from one pipe to another, and leaves the first as it is. */
	fcntl(ends[1], F_SETPIPE_SZ, fcntl(source->fd, F_GETPIPE_SZ));
	tee(source->fd, ends[1], PEEK_SIZE, SPLICE_F_NONBLOCK);
	close(ends[1]);
	error_free(file_read_fd(ends[0], copy));
	close(ends[0]);
}

void source_decompress(struct source *source)
{
	struct decompressor *zstd = xnew(struct decompressor);

	zstd->packed = *source;
	zstd->context = ZSTD_createDCtx();
	if (!zstd->context)
		memory_exhausted();
	*source = (struct source){ .fd = -1, .mode = source->mode, .decompressor = zstd };
}

struct error *source_spool(struct source *source)
{
	AUTO_CLOSE int fd = -1;
	size_t size = 0;

	if (source->map.size)
		return NULL;
	TRY(file_create_scratch(&fd));
	for (;;) {
		TRY(source_need(source, 1));

		struct bytes window = source_window(source);

		if (!window.size)
			return size ? map_file(source, fd, size, 0) : NULL;
		TRY(error_wrap(file_write_all(fd, window), "temporary file"));
		source_skip(source, window.size);
		size += window.size;
	}
}
