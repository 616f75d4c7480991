/* xz, for MiniDebugInfo. */
#include <lzma.h>

#include "lib/binary/inflate/inflate.h"

#define SIZE_MAX_INFLATED MIB(256)

bool inflate_xz(struct bytes packed, struct buffer *out)
{
	lzma_stream stream = { .next_in = packed.data, .avail_in = packed.size };
	lzma_ret result = lzma_stream_decoder(&stream, SIZE_MAX_INFLATED, 0);

	while (result == LZMA_OK && stream.total_out < SIZE_MAX_INFLATED) {
		stream.next_out = buffer_reserve(out, KIB(64));
		stream.avail_out = KIB(64);
		result = lzma_code(&stream, LZMA_FINISH);
		out->size += KIB(64) - stream.avail_out;
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END;
}
