/* Without libdeflate, zlib does the same more slowly. */
#include <zlib.h>

#include "lib/binary/inflate.h"

bool inflate_zlib(struct bytes packed, void *out, size_t size)
{
	uLongf given = size;

	return uncompress(out, &given, packed.data, packed.size) == Z_OK && given == size;
}
