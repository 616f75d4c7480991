/* Without libdeflate, zlib does the same more slowly. */
#include <zlib.h>

#include "lib/binary/inflate/inflate.h"

bool inflate_zlib(struct bytes packed, void *out, size_t size)
{
	uLongf given = size;

	return uncompress(out, &given, packed.data, packed.size) == Z_OK && given == size;
}

uint32_t inflate_add_to_checksum(uint32_t sum, struct bytes part)
{
	return (uint32_t)adler32_z(sum, part.data, part.size);
}
