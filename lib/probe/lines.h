/* The source lines of functions, where they start in the code, and their text. */
#pragma once

#include "lib/probe/entries.h"

struct statement {
	uint64_t address;
	Dwarf_Die instance; /* the function or inlined call that the line belongs to */
	const char *file;
	uint32_t line, column;
};

struct statements {
	uint32_t first_line, last_line; /* the caller says which it wants */

	struct statement *items;
	size_t count, capacity; /* as in a VECTOR */
};

/* Replaces `found` with where each line of a function, and of the calls inlined in it, begins. */
void function_statements(Dwarf_Die *function, struct statements *found);

/* The first address after a function's prologue, or its entry if that cannot be told. */
uint64_t function_body(Dwarf_Die *function);

bool function_is_optimized(Dwarf_Die *function);

/* The path of a file that the debug information of `die` names. The image keeps it. */
const char *source_path(struct image *image, Dwarf_Die *die, const char *file);

/* Appends the file's text, from that path or from under image->source_dir. */
MUST_CHECK struct error *source_read(const struct image *image, const char *path,
				     struct buffer *text);
