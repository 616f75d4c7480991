/* The types of variables, from DWARF. */
#pragma once

#include "lib/probe/entries.h"
#include "lib/probe/fetch.h"

/*
 * The type of a variable, member, pointer or array, less typedefs and qualifiers. False for void.
 */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);

bool type_is_record(Dwarf_Die *type); /* a structure, class or union */
bool type_is_pointer(Dwarf_Die *type); /* or a reference */
bool type_is_integer(Dwarf_Die *type); /* or whatever else one general register passes */
bool type_is_float(Dwarf_Die *type);
bool type_is_character(Dwarf_Die *type);

/* 0 if it is not known. */
uint64_t type_size(Dwarf_Die *type);

/* How many items an array has in a dimension; 0 if that is open. False past its last dimension. */
bool type_array_length(Dwarf_Die *array, unsigned int dimension, uint64_t *length);

/* How a value of the type is read unless a cast says otherwise. */
struct value_type type_to_value_type(Dwarf_Die *type);

struct member {
	Dwarf_Die type;
	uint64_t bit_offset; /* from the lowest bit of the record */
	uint8_t bit_width; /* of a bit field; else 0 */
};

/* Looks in base classes and unnamed members too, and in other units if the type is incomplete. */
MUST_CHECK struct error *type_find_member(struct image *image, Dwarf_Die *record, const char *name,
					  struct member *member);

/* Appends the type of a variable, as C writes it. */
void type_print_of(Dwarf_Die *variable, struct buffer *out);
