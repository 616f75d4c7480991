/* Units, and the attributes of functions, in DWARF. */
#pragma once

#include <dwarf.h>

#include "lib/binary/dwarf/die.h"
#include "lib/probe/image.h"

#define DIE_NESTING_MAX 128

/* `unit` is the root of each unit in turn, or of its split unit. */
#define dwarf_for_each_unit(unit, dwarf)                                              \
	for (struct unit_cursor unit##_at_ = {}, *on_ = &unit##_at_; on_; on_ = NULL) \
		for (Dwarf_Die unit; unit_next(dwarf, &unit##_at_, &unit);)

struct unit_cursor {
	Dwarf_CU *cu;
};

bool unit_next(Dwarf *dwarf, struct unit_cursor *cursor, Dwarf_Die *unit);

/* Where a function or an inlined call starts. False if it has no code. */
bool die_entry(Dwarf_Die *die, uint64_t *address);

/* Follows a reference that the DIE, its origin or its declaration has. */
bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);

/* The DIE that an instance or a definition goes back to in the end, or else itself. */
Dwarf_Die die_origin(Dwarf_Die *die);

/* The source file that an attribute such as DW_AT_decl_file names, or NULL. */
const char *die_file(Dwarf_Die *die, unsigned int attribute);

/* 0 if it is not known. */
uint32_t die_declared_line(Dwarf_Die *die);

/* Whether an inlined call is only the rest of a function, which gcc split off and inlined again. */
bool die_is_split_part(Dwarf_Die *die);
