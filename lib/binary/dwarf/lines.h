/*
 * One unit's line table, in DWARF 2 to 5. libdw sorts all of a table's rows together, which is slow
 * and mixes in those of code that the linker discarded. This keeps each sequence as it comes.
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/binary/dwarf/section.h"
#include "lib/binary/ranges.h"

struct line_sections {
	struct section *line, *line_str, *str;
	bool big_endian;
};

struct line_row {
	uint32_t offset; /* from the start of its sequence */
	uint32_t file, line, discriminator;
};

/* Zeroed, it is empty. */
struct line_table {
	VECTOR(struct line_row) rows;
	VECTOR(uint32_t) first_rows; /* of each sequence, and at last the end of them */
	struct ranges sequences;
};

struct line_file {
	const char *name;
	uint64_t folder;
};

/* Set `compiled_in`, which may be NULL, and zero the rest. It points into the sections. */
struct line_files {
	const char *compiled_in;
	VECTOR(const char *) folders;
	VECTOR(struct line_file) all;
};

void line_files_deinit(struct line_files *files);

/* False if the table at that offset of .debug_line is damaged. */
bool lines_parse(struct line_table *table, struct line_files *files,
		 const struct line_sections *sections, uint64_t offset);

/* For a table from the cache: whether each sequence has rows that are there. */
bool lines_are_consistent(const struct line_table *table);

/*
 * NULL if no sequence holds the address. Functions that the linker has folded have one each, and
 * the first line of the function that is meant, or 0, chooses among them.
 */
const struct line_row *lines_find(const struct line_table *table, uint64_t address,
				  uint32_t first_line);

/* Appends the whole path of a file by its number, if it has one. */
void line_files_put_path(const struct line_files *files, size_t number, struct buffer *path);
