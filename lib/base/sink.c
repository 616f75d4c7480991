/* Buffered output to a descriptor, optionally through zstd. */
#include "lib/base/sink.h"

#include <zstd.h>

#include "lib/base/file.h"

void sink_init(struct sink *sink, int fd)
{
	*sink = (struct sink){ .fd = fd };
}

void sink_deinit(struct sink *sink)
{
	ZSTD_freeCCtx(sink->zstd);
	buffer_deinit(&sink->packed);
	buffer_deinit(&sink->buffer);
	error_free(sink->error);
}

void sink_compress(struct sink *sink)
{
	sink->zstd = ZSTD_createCCtx();
	if (!sink->zstd)
		memory_exhausted();
	ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, 1);
}

static struct error *write_compressed(struct sink *sink, ZSTD_EndDirective directive)
{
	ZSTD_inBuffer in = { sink->buffer.data, sink->buffer.size, 0 };
	size_t room = ZSTD_CStreamOutSize(), pending;

	do {
		ZSTD_outBuffer out = { buffer_reserve(&sink->packed, room), room, 0 };

		pending = ZSTD_compressStream2(sink->zstd, &out, &in, directive);
		if (ZSTD_isError(pending))
			return error_new("cannot compress: %s", ZSTD_getErrorName(pending));
		TRY(file_write_all(sink->fd, bytes_of(out.dst, out.pos)));
	} while (in.pos < in.size || (pending && directive != ZSTD_e_continue));
	return NULL;
}

static void write_out(struct sink *sink, ZSTD_EndDirective directive)
{
	if (sink->fd < 0)
		return;
	if (!sink->error)
		sink->error = sink->zstd ? write_compressed(sink, directive) :
					   file_write_all(sink->fd, buffer_view(&sink->buffer));
	sink->flushed += sink->buffer.size;
	sink->buffer.size = 0;
}

void sink_drain(struct sink *sink)
{
	write_out(sink, ZSTD_e_continue);
}

void sink_flush(struct sink *sink)
{
	write_out(sink, ZSTD_e_flush);
}

struct error *sink_finish(struct sink *sink)
{
	write_out(sink, ZSTD_e_end);
	return TAKE(sink->error);
}
