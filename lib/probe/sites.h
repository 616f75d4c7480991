/* From a probe point to the places in an image's code that it stands for. */
#pragma once

#include "lib/probe/entries.h"
#include "lib/probe/spec.h"

struct site {
	struct image *image;
	uint64_t address;
	const char *name; /* of the function or marker */

	bool has_dwarf;
	Dwarf_Die function; /* the real one */
	Dwarf_Die instance; /* whose variables it sees: the same, or a call inlined into it */

	const char *file; /* these two only if it was found by a line */
	uint32_t line;

	const char *provider, *operands; /* of a marker */
	uint64_t semaphore; /* an address, or 0 */
};

struct sites {
	struct site *items;
	size_t count, capacity; /* as in a VECTOR */
};

struct site_query {
	const struct point *point;
	bool no_inlines;
	bool wants_variables; /* so a prologue that stores them is skipped */
	bool wants_lines; /* all from point->line to point->last_line, whatever the point */
	size_t inlined_left_out; /* a result: copies that have no return to probe */
};

/* Fills `sites` in the order of addresses, and fails if there is none. */
MUST_CHECK struct error *sites_find(struct image *image, struct site_query *query,
				    struct sites *sites);

/* With the function that the debug information has there, if any. */
struct site site_at(struct image *image, uint64_t address);

/* Where the real function starts, and its name, which the image keeps. */
const char *site_function(const struct site *site, uint64_t *entry);

/* Such as "main+12". The image keeps it. */
const char *site_label(const struct site *site);

void sites_deinit(struct sites *sites);
#define AUTO_SITES CLEANUP(sites_deinit)
