/* The variables that a site can see. */
#pragma once

#include "lib/probe/sites.h"

struct variable {
	const char *name;
	Dwarf_Die die;
	Dwarf_Die scope; /* the block, call or function; for a global, its unit */
	bool is_parameter, is_global;
};

struct variables {
	struct variable *items;
	size_t count, capacity; /* as in a VECTOR */
};

/* Appends the parameters in their order, and then the locals that no others hide. */
void variables_local(const struct site *site, struct variables *found);

/* Appends the globals that the site's own source file defines. */
void variables_global(const struct site *site, struct variables *found);

/* The local of that name, or else the nearest global, from any file. */
MUST_CHECK struct error *variable_find(const struct site *site, const char *name,
				       struct variable *found);

void variables_deinit(struct variables *variables);
#define AUTO_VARIABLES CLEANUP(variables_deinit)
