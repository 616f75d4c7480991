/* Walking and reading the entries of DWARF. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

/* `child` is each child of a DIE in turn. */
#define die_for_each_child(child, parent)                                                  \
	for (Dwarf_Die child, *more_ = dwarf_child(parent, &child) ? NULL : &child; more_; \
	     more_ = dwarf_siblingof(&child, &child) ? NULL : more_)

/* Whether it is the tag of a block inside a function. */
static inline bool die_is_scope(int tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* The DIE's own attribute, or else its origin's or declaration's, or NULL. */
static inline const char *string_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* Only the DIE's own attribute. */
static inline bool number_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Word *value)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), value);
}
