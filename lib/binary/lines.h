/*
 * One unit's line table, in DWARF 2 to 5. libdw sorts all of a table's rows together, which is slow
 * and mixes in those of code that the linker discarded. This keeps each sequence as it comes.
 */
#pragma once

#include "lib/base/bytes.h"
#include "lib/binary/ranges.h"

struct line_sections {
	struct bytes line, line_str, str;
	bool big_endian;
};

struct line_row {
	uint64_t address;
	uint32_t file, line, discriminator;
};

struct line_file {
	const char *name;
	uint64_t folder;
	char *path; /* made when first asked for */
};

/* Zeroed, it is empty. It points into the sections. */
struct lines {
	const char *compiled_in;
	VECTOR(const char *) folders;
	VECTOR(struct line_file) files;
	VECTOR(struct line_row) rows;
	VECTOR(uint32_t) sequence_starts; /* rows, and at last the end of them */
	struct ranges sequences;
};

void lines_deinit(struct lines *lines);

/* False if the table at that offset of .debug_line is damaged. `compiled_in` may be NULL. */
bool lines_parse(struct lines *lines, const struct line_sections *sections, uint64_t offset,
		 const char *compiled_in);

/* NULL if no sequence holds the address. */
const struct line_row *lines_find(const struct lines *lines, uint64_t address);

/* The whole path of a file by its number, or NULL. It lasts as long as the table. */
const char *lines_path(struct lines *lines, uint64_t number);
