/* The entries of .eh_frame, which give the bounds of functions even where no symbol does. */
#pragma once

#include "lib/binary/elf_file.h"
#include "lib/binary/ranges.h"

struct eh_frame {
	struct bytes bytes;
	uint64_t vaddr;
	unsigned int word_size;
	bool big_endian;
	bool has_no_size; /* `bytes` reach to the end of a segment, so a terminator ends it */
};

/* From the section, or else from the segment that points at it. Empty if there is none. */
struct eh_frame eh_frame_of(const struct elf_file *file);

/*
 * Adds each FDE's code, with the FDE's offset as its value, and sorts. It reads past a terminator,
 * since BOLT leaves one in the middle. False if the table is damaged.
 */
bool eh_frame_list_fdes(const struct eh_frame *table, struct ranges *fdes);
