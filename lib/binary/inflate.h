/* The decompressors that ELF files call for. */
#pragma once

#include "lib/base/buffer.h"

/* False unless a zlib stream gives exactly `size` bytes. Threads may call it side by side. */
bool inflate_zlib(struct bytes packed, void *out, size_t size);

/* Appends what an xz stream gives. False if it is damaged, or this build lacks liblzma. */
bool inflate_xz(struct bytes packed, struct buffer *out);
