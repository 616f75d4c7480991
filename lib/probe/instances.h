/* All the functions of a unit that have code, and all the calls that are inlined in them. */
#pragma once

#include <elfutils/libdw.h>

struct found_instance {
	Dwarf_Die function, instance; /* the same, unless it is an inlined call */
	const void *origin; /* equal for the copies of one function; NULL if that is not known */
};

typedef void instance_visitor(struct found_instance *found, void *context);

/* Stops quietly where the unit is damaged. */
void unit_visit_instances(Dwarf_Die *unit, instance_visitor *visit, void *context);
