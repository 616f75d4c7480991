/* The decompressors that ELF files call for. */
#pragma once

#include "lib/base/buffer.h"

/* False unless a zlib stream gives exactly `size` bytes. Threads may call it side by side. */
bool inflate_zlib(struct bytes packed, void *out, size_t size);

/* Adler-32, with which a zlib stream ends. It starts as 1. */
uint32_t inflate_add_to_checksum(uint32_t sum, struct bytes part);

/* Appends what an xz stream gives. False if it is damaged, or this build lacks liblzma. */
bool inflate_xz(struct bytes packed, struct buffer *out);
