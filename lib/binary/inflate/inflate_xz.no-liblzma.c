/* Without liblzma, MiniDebugInfo cannot be read. */
#include "lib/binary/inflate/inflate.h"

bool inflate_xz(struct bytes packed, struct buffer *out)
{
	return false;
}
