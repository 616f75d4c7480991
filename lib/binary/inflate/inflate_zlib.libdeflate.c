/* libdeflate takes a whole section at once, and is well over twice as fast as zlib. */
#include <libdeflate.h>

#include "lib/binary/inflate/inflate.h"

bool inflate_zlib(struct bytes packed, void *out, size_t size)
{
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();

	if (!state)
		memory_exhausted();

	bool whole = !libdeflate_zlib_decompress(state, packed.data, packed.size, out, size, NULL);

	libdeflate_free_decompressor(state);
	return whole;
}

uint32_t inflate_add_to_checksum(uint32_t sum, struct bytes part)
{
	return libdeflate_adler32(sum, part.data, part.size);
}
