/*
 * A file's DWARF, made ready for libdw. Left to itself, libdw inflates every debug section, one
 * after the other, knows no zstd, and does not relocate.
 */
#pragma once

#include <elfutils/libdw.h>

#include "lib/base/bytes.h"

enum dwarf_part {
	DWARF_WHOLE,
	DWARF_LINES, /* functions, inlined calls and lines, but not where variables are */
	DWARF_PART_COUNT,
};

/* Zeroed, it has not been tried. */
struct dwarf_view {
	bool tried;
	Dwarf *dwarf; /* NULL if there is none, or it is damaged */
	Elf *elf; /* a handle of its own, whose sections have been replaced or hidden */
	VECTOR(struct bytes) mappings;
};

struct elf_file;

void dwarf_view_open(struct dwarf_view *view, const struct elf_file *file, enum dwarf_part part);
void dwarf_view_close(struct dwarf_view *view);
