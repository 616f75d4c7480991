/*
 * The table by which Go's runtime prints its own stacks, "pclntab", from Go 1.18 on. Stripping
 * leaves it in place. It has each function's name, lines, inlined calls and frame size.
 */
#pragma once

#include "lib/base/bytes.h"
#include "lib/binary/dwarf/debuginfo.h"

/* A tree of inlined calls that is deeper than this counts as damaged. */
#define GO_INLINE_DEPTH_MAX 256

/* Its views are into the binary, and it never changes once it is read. */
struct go_table {
	uint64_t text; /* the address from which functions count */
	struct bytes function_data; /* has the trees of inlined calls; may be empty */

	struct bytes names, unit_files, files, values, functions;
	uint32_t function_count;
	uint8_t word_size, instruction_size;
	bool big_endian;
	bool has_first_lines; /* since Go 1.20, which also changed the layout of inlined calls */
};

struct go_function {
	uint64_t start, end;
	const char *name;
	bool is_outermost; /* a goroutine, a thread or a signal handler starts with it */
	bool sets_sp; /* in some way that `frame_sizes` does not tell */

	/* Offsets in go_table.values, or 0. */
	uint32_t frame_sizes, files, lines, inlined_indexes;

	uint32_t unit, first_line;
	uint32_t inlined_calls; /* an offset in go_table.function_data */
};

/* A number that holds for a range of a function's code. */
struct go_value {
	int32_t value;
	uint64_t start, end;
};

/* Whether the bytes start as a table of a release that we read. */
bool go_table_has_header(struct bytes bytes, bool big_endian);

/* Reads the header. `text` and `function_data`, which it does not tell, are left empty. */
bool go_table_init(struct go_table *table, struct bytes bytes, bool big_endian);

/* Where a function starts, from `text`. Number `function_count` is the end of the last. */
uint32_t go_function_offset(const struct go_table *table, uint32_t number);

/* Functions are numbered by address, from 0. False if the entry is damaged. */
bool go_function_by_number(const struct go_table *table, uint32_t number,
			   struct go_function *function);

/* The table may be NULL. */
bool go_function_at(const struct go_table *table, uint64_t vaddr, struct go_function *function);

/* Looks in one of a function's lists of values, such as `frame_sizes`. */
bool go_value_at(const struct go_table *table, const struct go_function *function, uint32_t list,
		 uint64_t vaddr, struct go_value *value);

/* Whether the first few trees of inlined calls make sense, and so `function_data` is right. */
bool go_table_fits_function_data(const struct go_table *table);

/* As debuginfo_find(), for an address in that function. False if some are lost to damage. */
bool go_function_frames(const struct go_table *table, const struct go_function *function,
			uint64_t vaddr, struct debug_frames *frames);
