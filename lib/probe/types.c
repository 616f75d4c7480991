/* The types of variables, from DWARF. */
#include "lib/probe/types.h"

#include <inttypes.h>

bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	if (!die_follow(die, DW_AT_type, type) || dwarf_peel_type(type, type))
		return false;
	die_follow(type, DW_AT_signature, type);
	return true;
}

bool type_is_record(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool type_is_pointer(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

static Dwarf_Word encoding_of(Dwarf_Die *type)
{
	Dwarf_Word encoding = 0;
	Dwarf_Die underlying;

	if (dwarf_tag(type) == DW_TAG_enumeration_type && type_of(type, &underlying))
		type = &underlying;
	number_attribute(type, DW_AT_encoding, &encoding);
	return encoding;
}

bool type_is_float(Dwarf_Die *type)
{
	return encoding_of(type) == DW_ATE_float || encoding_of(type) == DW_ATE_complex_float;
}

bool type_is_character(Dwarf_Die *type)
{
	const char *name = dwarf_diename(type);

	return name && !strcmp(name, "char");
}

bool type_is_integer(Dwarf_Die *type)
{
	return type_is_pointer(type) ||
	       (encoding_of(type) && !type_is_float(type) && type_size(type) <= 8);
}

uint64_t type_size(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

bool type_array_length(Dwarf_Die *array, unsigned int dimension, uint64_t *length)
{
	die_for_each_child(die, array) {
		if (dwarf_tag(&die) != DW_TAG_subrange_type || dimension--)
			continue;
		if (number_attribute(&die, DW_AT_upper_bound, length))
			++*length;
		else if (!number_attribute(&die, DW_AT_count, length))
			*length = 0;
		return true;
	}
	return false;
}

struct value_type type_to_value_type(Dwarf_Die *type)
{
	Dwarf_Word encoding = encoding_of(type);
	uint64_t size = type_size(type);
	struct value_type result = { VALUE_HEX,
				     size >= 8 || !size ? 8 :
				     size >= 4		? 4 :
				     size >= 2		? 2 :
							  1,
				     .implied = true };

	if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		result.kind = VALUE_SIGNED;
	else if (encoding && !type_is_float(type))
		result.kind = VALUE_UNSIGNED;
	return result;
}

static uint64_t bit_offset_of(Dwarf_Die *member)
{
	Dwarf_Word bytes = 0, bits, width, container;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	if (number_attribute(member, DW_AT_data_bit_offset, &bits))
		return bits;
	if (!dwarf_getlocation(dwarf_attr(member, DW_AT_data_member_location, &attribute),
			       &operations, &count) &&
	    count == 1)
		bytes = operations->number;
	/* Before DWARF 5, bits count from the top of a container. */
	if (number_attribute(member, DW_AT_bit_offset, &bits) &&
	    number_attribute(member, DW_AT_bit_size, &width) &&
	    number_attribute(member, DW_AT_byte_size, &container))
		return (bytes + container) * 8 - bits - width;
	return bytes * 8;
}

/* A virtual base is found only at run time. */
static bool is_laid_out(Dwarf_Die *die)
{
	return (dwarf_tag(die) == DW_TAG_member || dwarf_tag(die) == DW_TAG_inheritance) &&
	       !dwarf_hasattr(die, DW_AT_declaration) && !dwarf_hasattr(die, DW_AT_virtuality);
}

static bool is_definition_of(Dwarf_Die *die, const char *name)
{
	return type_is_record(die) && !dwarf_hasattr(die, DW_AT_declaration) &&
	       dwarf_diename(die) && !strcmp(dwarf_diename(die), name);
}

static bool find_definition(Dwarf_Die *parent, const char *name, Dwarf_Die *found, int depth)
{
	die_for_each_child(die, parent) {
		if (is_definition_of(&die, name)) {
			*found = die;
			return true;
		}
		if (dwarf_tag(&die) == DW_TAG_namespace && depth < DIE_NESTING_MAX &&
		    find_definition(&die, name, found, depth + 1))
			return true;
	}
	return false;
}

struct member_search {
	struct image *image;
	const char *name;
	struct member *found;
	struct buffer others; /* the names that it passed */
};

static bool search_members(struct member_search *search, Dwarf_Die record, uint64_t base, int depth)
{
	const char *record_name = dwarf_diename(&record);
	Dwarf_Die type;

	if (dwarf_hasattr(&record, DW_AT_declaration) && record_name)
		dwarf_for_each_unit(unit, image_dwarf(search->image))
			if (find_definition(&unit, record_name, &record, 0))
				break;
	die_for_each_child(die, &record) {
		const char *name = dwarf_diename(&die);

		if (!name || !is_laid_out(&die) || !type_of(&die, &type))
			continue;
		if (!strcmp(name, search->name)) {
			*search->found = (struct member){ type, base + bit_offset_of(&die),
							  max(dwarf_bitsize(&die), 0) };
			return true;
		}
		buffer_printf(&search->others, "%s%s", search->others.size ? ", " : "", name);
	}
	/* These come second, since a class's own members hide those of its bases. */
	die_for_each_child(die, &record)
		if (!dwarf_diename(&die) && is_laid_out(&die) && type_of(&die, &type) &&
		    depth < DIE_NESTING_MAX &&
		    search_members(search, type, base + bit_offset_of(&die), depth + 1))
			return true;
	return false;
}

struct error *type_find_member(struct image *image, Dwarf_Die *record, const char *name,
			       struct member *member)
{
	struct member_search search = { image, name, member };
	struct error *error = NULL;

	if (!search_members(&search, *record, 0, 0))
		error = error_new("no such member '%s': %s has %s", name,
				  dwarf_diename(record) ?: "the type",
				  search.others.size ? buffer_string(&search.others) :
						       "none that the debug information gives");
	buffer_deinit(&search.others);
	return error;
}

static void print_type_of(Dwarf_Die *die, struct buffer *out, int depth)
{
	Dwarf_Die type;
	uint64_t length;

	if (depth == DIE_NESTING_MAX || !die_follow(die, DW_AT_type, &type)) {
		buffer_put_string(out, "void");
		return;
	}

	int tag = dwarf_tag(&type);
	const char *keyword = tag == DW_TAG_structure_type   ? "struct " :
			      tag == DW_TAG_union_type	     ? "union " :
			      tag == DW_TAG_enumeration_type ? "enum " :
							       "";

	if (dwarf_diename(&type) || *keyword) {
		buffer_printf(out, "%s%s", keyword, dwarf_diename(&type) ?: "{...}");
		return;
	}
	print_type_of(&type, out, depth + 1);
	if (type_is_pointer(&type))
		buffer_put_byte(out, tag == DW_TAG_pointer_type ? '*' : '&');
	if (tag == DW_TAG_subroutine_type)
		buffer_put_string(out, "()");
	for (unsigned int i = 0; type_array_length(&type, i, &length); i++)
		buffer_printf(out, "[%.0" PRIu64 "]", length);
}

void type_print_of(Dwarf_Die *variable, struct buffer *out)
{
	print_type_of(variable, out, 0);
}
