/* Where a variable is at a site: DWARF's location expressions, reduced to fetches. */
#pragma once

#include "lib/probe/variables.h"

/* What `fetch` gives, plus `addend`, is a value or its address. */
struct storage {
	struct fetch fetch; /* with no type; every load is of a pointer */
	int64_t addend;
	bool in_memory;
	uint8_t byte; /* where in a register or a constant the value starts */
	uint8_t bits; /* how many of a register's low bits count; 0 for all */
};

/* Finds `size` bytes at `offset` in a variable, which the compiler may have taken apart. */
MUST_CHECK struct error *variable_locate(const struct site *site, const struct variable *variable,
					 uint64_t offset, uint64_t size, struct storage *storage);

/* The storage that is the memory at an address of the site's image. */
MUST_CHECK struct error *storage_at_address(const struct site *site, uint64_t address,
					    struct storage *storage);

/* Whether the byte at that offset in it can be read. */
bool variable_is_readable(const struct site *site, const struct variable *variable,
			  uint64_t offset);

/* Appends where in the function that holds: "f+[0-16,40-52]". False if nowhere. */
bool variable_print_ranges(const struct site *site, const struct variable *variable,
			   uint64_t offset, struct buffer *out);
