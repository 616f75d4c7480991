/* The byte order of structures that have bit fields. */
#include "formats/perf/session.h"

#define ATTR_FLAGS_OFFSET 40

/* `widths` lists the first fields, up to a 0. Single bits follow them. */
static uint64_t mirror_bit_fields(uint64_t word, const uint8_t *widths, bool to_big_endian)
{
	uint64_t mirrored = 0;

	for (unsigned int low = 0, width; low < 64; low += width) {
		width = *widths ? *widths++ : 1;

		unsigned int high = 64 - low - width;

		mirrored |= (word >> (to_big_endian ? low : high) & (BIT(width) - 1))
			    << (to_big_endian ? high : low);
	}
	return mirrored;
}

uint64_t perf_swap_branch_flags(uint64_t flags, bool to_big_endian)
{
	static const uint8_t widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 31, 0 };

	return mirror_bit_fields(flags, widths, to_big_endian);
}

void perf_swap_attr(struct buffer *attr, bool to_big_endian)
{
	/* The sizes of the members, in order. All later ones have 8 bytes. */
	static const uint8_t sizes[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8,
					 8, 8, 4, 4, 8, 4, 2, 2, 4, 4 };
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };

	for (size_t i = 0, at = 0;; i++) {
		size_t size = i < ARRAY_SIZE(sizes) ? sizes[i] : 8;

		if (at + size > attr->size)
			return;

		uint8_t *member = attr->data + at;

		if (at == ATTR_FLAGS_OFFSET) {
			uint64_t flags = mirror_bit_fields(load_u64(member, !to_big_endian),
							   flag_widths, to_big_endian);

			store_le64(member, to_big_endian ? __builtin_bswap64(flags) : flags);
		} else if (size == 8) {
			store_le64(member, load_u64(member, true));
		} else if (size == 4) {
			store_le32(member, load_u32(member, true));
		} else {
			store_le16(member, load_u16(member, true));
		}
		at += size;
	}
}
