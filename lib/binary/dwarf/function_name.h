/* The name of a function's entry, which may be spread over its origins and their parents. */
#pragma once

#include "lib/binary/dwarf/units.h"

/*
 * Appends the mangled name, or else the plain one behind its C++ scopes, and gives the function's
 * first line or 0. The entry is in `home`, or in a unit of `units`, which may be NULL.
 */
uint32_t function_name_put(struct units *units, struct loaded_unit *home, struct reference entry,
			   struct buffer *name);
