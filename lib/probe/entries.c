/* Finding functions and reading their attributes in DWARF. */
#include "lib/probe/entries.h"

bool unit_next(Dwarf *dwarf, struct unit_cursor *cursor, Dwarf_Die *unit)
{
	Dwarf_Die split;
	uint8_t type;

	while (dwarf &&
	       !dwarf_get_units(dwarf, cursor->cu, &cursor->cu, NULL, &type, unit, &split)) {
		if (type == DW_UT_skeleton && split.addr)
			*unit = split;
		if (unit->addr)
			return true;
	}
	return false;
}

bool die_is_scope(int tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

bool die_is_namespace(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type;
}

struct walk {
	instance_visitor *visit;
	void *context;
	bool has_methods; /* types may hold functions */
};

static bool has_code(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

static void walk_children(const struct walk *walk, Dwarf_Die *parent, Dwarf_Die *function,
			  int depth)
{
	if (depth == DIE_NESTING_MAX)
		return;
	die_for_each_child(die, parent) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram && has_code(&die)) {
			walk->visit(&die, &die, walk->context);
			walk_children(walk, &die, &die, depth + 1);
		} else if (tag == DW_TAG_inlined_subroutine && function) {
			walk->visit(function, &die, walk->context);
			walk_children(walk, &die, function, depth + 1);
		} else if (die_is_scope(tag)) {
			walk_children(walk, &die, function, depth + 1);
		} else if (walk->has_methods &&
			   (tag == DW_TAG_subprogram || die_is_namespace(tag))) {
			walk_children(walk, &die, NULL, depth + 1);
		}
	}
}

void unit_visit_instances(Dwarf_Die *unit, instance_visitor *visit, void *context)
{
	int language = dwarf_srclang(unit);
	struct walk walk = { visit, context,
			     language != DW_LANG_C89 && language != DW_LANG_C99 &&
				     language != DW_LANG_C11 };
	uint8_t type;

	dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type == DW_UT_split_compile || has_code(unit))
		walk_children(&walk, unit, NULL, 0);
}

bool die_entry(Dwarf_Die *die, uint64_t *address)
{
	Dwarf_Addr base, end;

	/* Of several ranges, compilers list the one with the entry first. */
	return !dwarf_entrypc(die, address) || dwarf_ranges(die, 0, &base, address, &end) > 0;
}

bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;
	Dwarf_Attribute link;

	for (int depth = 0; depth < DIE_NESTING_MAX; depth++)
		if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &link) ?:
					       dwarf_attr(&origin, DW_AT_specification, &link),
				       &origin))
			break;
	return origin;
}

/* dwarf_decl_file() refuses file 0, which clang uses in DWARF 5. */
const char *die_file(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ||
	    !dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, number, NULL, NULL);
}

uint32_t die_declared_line(Dwarf_Die *die)
{
	int line;

	return dwarf_decl_line(die, &line) ? 0 : (uint32_t)line;
}
