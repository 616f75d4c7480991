/* The units of one file's .debug_info: where each is, its bytes, and those that others refer to. */
#pragma once

#include "lib/binary/dwarf/unit.h"
#include "lib/binary/inflate/seekable.h"

/* A namespace, a type or a function, which may have functions inside it. */
struct container {
	uint32_t start, end; /* offsets in the unit */
	uint32_t parent; /* its index and 1, or 0 */
};

/* A unit with all that it takes to read any of its entries. */
struct loaded_unit {
	struct unit unit;
	bool is_shared; /* it is in dwz's file */
	struct inflater inflater; /* has its bytes, if they had to be inflated */
	bool has_containers;
	VECTOR(struct container) containers;
};

void loaded_unit_deinit(struct loaded_unit *loaded);

struct units {
	struct dwarf_sections sections;
	struct units *shared; /* dwz's file, or NULL */
	VECTOR(uint64_t) starts; /* of each unit, and at last the end of them */
	struct restart_points points; /* if the section is too large to keep inflated */

	pthread_mutex_t lock;
	VECTOR(struct loaded_unit *) referred; /* by number; NULL until one is referred to */
};

/* It takes over `shared`, which is from malloc() or NULL. Nothing is read yet. */
void units_init(struct units *units, struct elf_file *file, struct units *shared);
void units_deinit(struct units *units);

/*
 * Goes through the section once, to fill `starts` and `points`. Unless `code` is NULL, it gets the
 * ranges of each unit, with its number. False if there is damage.
 */
bool units_scan(struct units *units, struct ranges *code);

/* For `starts` and `code` from the cache: whether they could have come from a scan. */
bool units_are_consistent(const struct units *units, const struct ranges *code);

/* Whether the section is too large to keep inflated, so that units_load() needs `points`. */
bool units_are_streamed(const struct units *units);

/* Whether any section that has been read could not be inflated. */
bool units_have_damaged_section(const struct units *units);

/* False if it is damaged. Deinitialize it even then. */
bool units_load(struct units *units, size_t number, struct loaded_unit *loaded);

/* The unit that a reference leads into, which stays loaded; or NULL. Hold `lock` while using it. */
struct loaded_unit *units_follow(struct units *units, struct reference reference);
