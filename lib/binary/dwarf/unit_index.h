/*
 * All that one unit says of addresses: its functions, the calls that were inlined into them, and
 * its lines. It needs no section once it is built, and is plain arrays, which the cache keeps as
 * they are.
 */
#pragma once

#include "lib/binary/dwarf/debuginfo.h"
#include "lib/binary/dwarf/lines.h"
#include "lib/binary/dwarf/units.h"
#include "lib/cache/cache.h"

/* A function of the source. */
struct routine {
	uint64_t entry; /* its offset in the section */
	uint32_t name; /* an offset in `text`, where 0 is none */
	uint32_t first_line;
};

/* The code of a function, or of an inlined call. They are listed in the order of their tree. */
struct body {
	uint32_t routine;
	uint32_t call_file, call_line, discriminator;
	uint32_t first_range; /* its last is the one before the next body's first */
	uint32_t end; /* the first body that is not inside it */
};

/* Zeroed, it is empty. */
struct unit_index {
	struct ranges functions; /* each with its body, which has no ranges itself */
	VECTOR(struct body) bodies; /* and one more, to end the last one's ranges */
	struct ranges body_ranges;
	VECTOR(struct routine) routines;
	VECTOR(uint32_t) bodiless; /* routines defined here that have no code of their own */
	struct line_table lines;
	VECTOR(uint32_t) paths; /* by the number of a file; offsets in `text` */
	VECTOR(char) text;

	struct cache_entry packed; /* holds all of the above, once it is packed or loaded */
};

void unit_index_deinit(struct unit_index *index);

/* Each says whether all was sound. `units` is NULL for a split unit, which refers to no other. */
bool unit_index_add_lines(struct unit_index *index, const struct unit *unit);
bool unit_index_add_functions(struct unit_index *index, struct units *units,
			      struct loaded_unit *loaded);

/* Ends the building, and moves the arrays into one mapping. Only then can it be stored. */
void unit_index_pack(struct unit_index *index);

bool unit_index_load(struct unit_index *index, const struct cache *cache, const char *key);
void unit_index_store(const struct unit_index *index, struct cache *cache, const char *key);

/* Appends the real function at an address and then those inlined into it. */
void unit_index_find(const struct unit_index *index, uint64_t address, struct debug_frames *frames);

/* The real function at an address, or NULL. */
const struct routine *unit_index_function(const struct unit_index *index, uint64_t address);

/* Whether it defines a function of that name and has no code for it. */
bool unit_index_lacks_code_of(const struct unit_index *index, struct bytes name);
