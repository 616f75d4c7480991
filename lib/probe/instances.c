/*
 * Finds functions and inlined calls. That takes a step over every entry of a program, for which
 * libdw looks at each attribute. Here most entries are one addition, which is several times faster.
 */
#include "lib/probe/instances.h"

#include "lib/base/cursor.h"
#include "lib/binary/dwarf/unit.h"
#include "lib/probe/entries.h"

#define ABBREVIATIONS_MAX 65536

/* A run of attributes of known size, and then one that has to be read. */
struct stride {
	uint32_t skip;
	uint16_t form; /* 0 after the last */
	bool is_origin;
};

struct entry_plan {
	uint32_t first_stride;
	bool is_known, has_children, is_function, is_inlined;
};

struct unit_walk {
	const uint8_t *section, *header;
	Dwarf_Half version;
	uint8_t address_size, offset_size;
	VECTOR(struct entry_plan) abbreviations; /* by code */
	VECTOR(struct stride) strides;
	struct cursor entries;
};

static struct entry_plan compile(struct unit_walk *walk, Dwarf_Abbrev *source)
{
	struct entry_plan result = { (uint32_t)walk->strides.count, true,
				     dwarf_abbrevhaschildren(source) > 0 };
	unsigned int tag = dwarf_getabbrevtag(source), name, form;
	bool has_code = false;
	uint32_t skip = 0;

	for (size_t i = 0; !dwarf_getabbrevattr(source, i, &name, &form, NULL); i++) {
		uint8_t size = dwarf_form_size(form, walk->version, walk->address_size,
					       walk->offset_size);
		bool is_origin = tag == DW_TAG_inlined_subroutine &&
				 name == DW_AT_abstract_origin && size == 4 &&
				 (form == DW_FORM_ref4 || form == DW_FORM_ref_addr);

		has_code |= name == DW_AT_low_pc || name == DW_AT_ranges || name == DW_AT_entry_pc;
		if (size == FORM_SIZE_VARIES || is_origin) {
			vector_push(&walk->strides, (struct stride){ skip, form, is_origin });
			skip = 0;
		} else {
			skip += size;
		}
	}
	vector_push(&walk->strides, (struct stride){ skip });
	result.is_function = has_code && tag == DW_TAG_subprogram;
	result.is_inlined = has_code && tag == DW_TAG_inlined_subroutine;
	return result;
}

static void read_abbreviations(struct unit_walk *walk, Dwarf_Die *unit)
{
	Dwarf_Abbrev *source;
	size_t size;

	for (Dwarf_Off at = 0;
	     (source = dwarf_getabbrev(unit, at, &size)) && source != DWARF_END_ABBREV;
	     at += size) {
		unsigned int code = dwarf_getabbrevcode(source);

		if (code >= ABBREVIATIONS_MAX)
			continue;
		while (walk->abbreviations.count <= code)
			vector_push(&walk->abbreviations, (struct entry_plan){});
		walk->abbreviations.items[code] = compile(walk, source);
	}
}

static bool start(struct unit_walk *walk, Dwarf_Die *unit)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
	Dwarf_Off offset = dwarf_dieoffset(unit), header = offset - dwarf_cuoffset(unit), end;
	Dwarf_Die last;

	/* Asking for its last byte checks that the section holds all of the unit. */
	if (dwarf_next_unit(dwarf, header, &end, NULL, &walk->version, NULL, &walk->address_size,
			    &walk->offset_size, NULL, NULL) ||
	    end <= offset || !dwarf_offdie(dwarf, end - 1, &last) || last.cu != unit->cu)
		return false;
	walk->section = (const uint8_t *)unit->addr - offset;
	walk->header = walk->section + header;
	walk->entries = cursor_over(bytes_of(unit->addr, end - offset), offset, false);
	read_abbreviations(walk, unit);
	return true;
}

static void skip_value(struct unit_walk *walk, uint64_t form)
{
	struct cursor *cursor = &walk->entries;

	switch (form) {
	case DW_FORM_exprloc:
	case DW_FORM_block: cursor_blob(cursor); break;
	case DW_FORM_block1: cursor_skip(cursor, cursor_u8(cursor)); break;
	case DW_FORM_block2: cursor_skip(cursor, cursor_u16(cursor)); break;
	case DW_FORM_block4: cursor_skip(cursor, cursor_u32(cursor)); break;
	case DW_FORM_string: cursor_string(cursor); break;
	case DW_FORM_indirect: cursor_fail(cursor); break; /* no compiler writes it */
	default: cursor_varint(cursor);
	}
}

/* Steps over an entry's attributes, and gives its origin, if it is an inlined call. */
static const void *skip_attributes(struct unit_walk *walk, const struct entry_plan *abbreviation)
{
	uintptr_t origin = 0;

	for (const struct stride *stride = &walk->strides.items[abbreviation->first_stride];;
	     stride++) {
		cursor_skip(&walk->entries, stride->skip);
		if (!stride->form)
			return (const void *)origin;
		if (stride->is_origin)
			origin = (uintptr_t)(stride->form == DW_FORM_ref4 ? walk->header :
									    walk->section) +
				 cursor_u32(&walk->entries);
		else
			skip_value(walk, stride->form);
	}
}

static void visit_entries(struct unit_walk *walk, Dwarf_CU *cu, instance_visitor *visit,
			  void *context)
{
	void *functions[DIE_NESTING_MAX] = {}; /* by depth, the one that holds what is there */
	size_t depth = 0;

	while (cursor_left(&walk->entries)) {
		void *entry = (void *)walk->entries.at;
		uint64_t code = cursor_varint(&walk->entries);

		if (!code) {
			depth -= depth > 0;
			continue;
		}
		if (code >= walk->abbreviations.count || !walk->abbreviations.items[code].is_known)
			return;

		const struct entry_plan *abbreviation = &walk->abbreviations.items[code];
		const void *origin = skip_attributes(walk, abbreviation);
		void *function = abbreviation->is_function ?
					 entry :
					 functions[min(depth, DIE_NESTING_MAX - 1)];

		if (function && (abbreviation->is_function || abbreviation->is_inlined))
			visit(&(struct found_instance){ { function, cu }, { entry, cu }, origin },
			      context);
		if (abbreviation->has_children && ++depth < DIE_NESTING_MAX)
			functions[depth] = function;
	}
}

void unit_visit_instances(Dwarf_Die *unit, instance_visitor *visit, void *context)
{
	struct unit_walk walk = {};
	uint8_t type = 0;

	dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if ((type == DW_UT_split_compile || dwarf_hasattr(unit, DW_AT_low_pc) ||
	     dwarf_hasattr(unit, DW_AT_ranges)) &&
	    start(&walk, unit))
		visit_entries(&walk, unit->cu, visit, context);
	vector_deinit(&walk.abbreviations);
	vector_deinit(&walk.strides);
}
