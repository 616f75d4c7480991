/*
 * Decodes DEFLATE a block at a time. libdeflate cannot stop before the end of a stream, and zlib,
 * which can, takes twice as long.
 */
#pragma once

#include "lib/base/buffer.h"

#define DEFLATE_WINDOW_SIZE KIB(32)

enum deflate_result { DEFLATE_MORE, DEFLATE_LAST, DEFLATE_DAMAGED };

/*
 * Appends what the block at bit `*position` of `packed` gives, and moves past it. `out` must end
 * with what came before, up to a window of it. Giving more than `limit` bytes is damage.
 */
enum deflate_result deflate_decode_block(struct bytes packed, uint64_t *position, uint64_t limit,
					 struct buffer *out);
