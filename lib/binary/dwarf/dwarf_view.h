/*
 * A file's DWARF, made ready for libdw. Left to itself, libdw inflates every debug section, one
 * after the other, knows no zstd, and does not relocate.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

enum dwarf_part {
	DWARF_WHOLE,
	DWARF_FRAMES, /* only .debug_frame */
	DWARF_PART_COUNT,
};

/* Zeroed, it has not been tried. */
struct dwarf_view {
	bool tried;
	Dwarf *dwarf; /* NULL if there is none, or it is damaged */
	Elf *elf; /* a handle of its own, whose sections have been replaced or hidden */
};

struct elf_file;
struct pool;

/* The pool may be NULL. */
void dwarf_view_open(struct dwarf_view *view, struct elf_file *file, enum dwarf_part part,
		     struct pool *pool);
void dwarf_view_close(struct dwarf_view *view);
