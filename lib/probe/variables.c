/* The variables that a site can see. */
#include "lib/probe/variables.h"

#include "lib/probe/names.h"

void variables_deinit(struct variables *variables)
{
	vector_deinit(variables);
}

static struct variable *named(const struct variables *variables, const char *name)
{
	vector_for_each(variable, variables)
		if (!strcmp(variable->name, name))
			return variable;
	return NULL;
}

/* A later variable takes the place of an earlier one of its name. */
static void add_declared(struct variables *found, Dwarf_Die *parent, Dwarf_Die *scope, int wanted)
{
	die_for_each_child(die, parent) {
		if (dwarf_tag(&die) != wanted || dwarf_hasattr(&die, DW_AT_declaration))
			continue;

		struct variable variable = { dwarf_diename(&die), die, *scope,
					     wanted == DW_TAG_formal_parameter };
		struct variable *earlier = variable.name ? named(found, variable.name) : NULL;

		if (earlier && (parent != scope || dwarf_hasattr(&die, DW_AT_location) ||
				!dwarf_hasattr(&earlier->die, DW_AT_location) ||
				!dwarf_hasattr(&die, DW_AT_abstract_origin)))
			*earlier = variable;
		else if (!earlier && variable.name)
			vector_push(found, variable);
	}
}

/* Only the abstract origin has the order of the source, static locals, and what is gone. */
static void add_scope(struct variables *found, Dwarf_Die *scope, int wanted)
{
	Dwarf_Die origin;

	if (die_follow(scope, DW_AT_abstract_origin, &origin))
		add_declared(found, &origin, scope, wanted);
	add_declared(found, scope, scope, wanted);
}

static void add_locals(struct variables *found, Dwarf_Die *scope, uint64_t address, int depth)
{
	add_scope(found, scope, DW_TAG_variable);
	die_for_each_child(die, scope)
		if (depth < DIE_NESTING_MAX && die_is_scope(dwarf_tag(&die)) &&
		    dwarf_haspc(&die, address) > 0)
			add_locals(found, &die, address, depth + 1);
}

void variables_local(const struct site *site, struct variables *found)
{
	Dwarf_Die instance = site->instance;

	if (!site->has_dwarf)
		return;
	add_scope(found, &instance, DW_TAG_formal_parameter);
	add_locals(found, &instance, site->address, 0);
}

/* With a NULL name, all of them. */
static void add_globals(struct image *image, Dwarf_Die *parent, const char *name,
			struct variables *found, int depth)
{
	die_for_each_child(die, parent) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_namespace && depth < DIE_NESTING_MAX)
			add_globals(image, &die, name, found, depth + 1);
		if (tag == DW_TAG_variable &&
		    (dwarf_hasattr(&die, DW_AT_location) ||
		     dwarf_hasattr(&die, DW_AT_const_value)) &&
		    dwarf_diename(&die) && (!name || name_match_die(name, &die, &image->arena)))
			vector_push(found, (struct variable){ dwarf_diename(&die), die, *parent,
							      .is_global = true });
	}
}

/* The unit of the source file, which with link-time optimization is not that of the code. */
static Dwarf_CU *source_unit(Dwarf_Die die)
{
	return die_origin(&die).cu;
}

static void add_from_units(const struct site *site, const char *name, struct variables *found)
{
	Dwarf_Die function = site->function, own;

	if (site->has_dwarf && dwarf_diecu(&function, &own, NULL, NULL) &&
	    source_unit(site->instance) == own.cu)
		add_globals(site->image, &own, name, found, 0);
	if (found->count)
		return;
	dwarf_for_each_unit(unit, image_dwarf(site->image))
		add_globals(site->image, &unit, name, found, 0);
}

void variables_global(const struct site *site, struct variables *found)
{
	AUTO_VARIABLES struct variables all = {};

	add_from_units(site, NULL, &all);
	vector_for_each(variable, &all)
		if (source_unit(variable->die) == source_unit(site->instance) &&
		    !named(found, variable->name))
			vector_push(found, *variable);
}

static int nearness(const struct site *site, struct variable *global)
{
	if (site->has_dwarf && source_unit(global->die) == source_unit(site->instance))
		return 2;
	return dwarf_hasattr_integrate(&global->die, DW_AT_external) > 0;
}

struct error *variable_find(const struct site *site, const char *name, struct variable *found)
{
	AUTO_VARIABLES struct variables locals = {}, globals = {};
	AUTO_BUFFER struct buffer list = {};

	TRY(image_need_dwarf(site->image));
	variables_local(site, &locals);

	struct variable *best = named(&locals, name);

	if (!best)
		add_from_units(site, name, &globals);
	vector_for_each(global, &globals)
		if (!best || nearness(site, global) > nearness(site, best))
			best = global;
	if (best) {
		*found = *best;
		return NULL;
	}
	if (!site->has_dwarf)
		return error_new("there is no debug information for %s", site_label(site));
	vector_for_each(local, &locals)
		buffer_printf(&list, "%s%s", list.size ? ", " : "", local->name);
	return error_new("no such variable at %s, which has: %s", site_label(site),
			 list.size ? buffer_string(&list) : "(none)");
}
