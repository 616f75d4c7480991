/* Units, and the attributes of functions, in DWARF. */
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

/* gcc says that such a part is called where the function is declared. */
bool die_is_split_part(Dwarf_Die *die)
{
	Dwarf_Word line, column;
	int declared_column;

	return number_attribute(die, DW_AT_call_line, &line) && line == die_declared_line(die) &&
	       number_attribute(die, DW_AT_call_column, &column) &&
	       !dwarf_decl_column(die, &declared_column) && column == (Dwarf_Word)declared_column;
}
