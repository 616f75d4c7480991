/* From what a user typed to probes. */
#include "lib/probe/probe.h"

#include <ctype.h>
#include <inttypes.h>

#include "lib/probe/markers.h"
#include "lib/probe/names.h"
#include "lib/probe/scan.h"
#include "lib/probe/types.h"
#include "lib/probe/values.h"

/* The kernel takes 63 bytes for an event and 32 for a field. These leave room for suffixes. */
#define EVENT_STEM_MAX 50
#define FIELD_STEM_MAX 28

struct resolver {
	struct probes *probes;
	struct image *image;
	const struct spec *spec;
	size_t first; /* of the probes that this spec has added */
};

void probes_deinit(struct probes *probes)
{
	vector_for_each(probe, probes)
		vector_deinit(&probe->values);
	vector_deinit(probes);
	strings_deinit(&probes->warnings);
	strings_deinit(&probes->arena);
}

/* ---- Names ---- */

/* Each run of what tracefs refuses in a name becomes one underscore. */
static const char *identifier(struct strings *arena, const char *text, size_t limit)
{
	AUTO_BUFFER struct buffer out = {};

	if (isdigit((unsigned char)*text))
		buffer_put_byte(&out, '_');
	for (bool in_run = false; *text && out.size < limit; text++) {
		bool is_plain = isalnum((unsigned char)*text) || *text == '_';

		if (is_plain || !in_run)
			buffer_put_byte(&out, is_plain ? (uint8_t)*text : '_');
		in_run = !is_plain;
	}
	return keep_text(arena, buffer_view(&out));
}

static const char *group_name(const struct resolver *resolver, const struct site *site)
{
	struct strings *arena = &resolver->probes->arena;
	const char *file = basename(resolver->image->name);

	if (resolver->spec->group)
		return keep_printf(arena, "%s", resolver->spec->group);
	if (site->provider)
		return keep_printf(arena, "sdt_%s",
				   identifier(arena, site->provider, EVENT_STEM_MAX));
	if (resolver->image->kind != IMAGE_USER)
		return keep_printf(arena, "probe");
	return keep_printf(arena, "probe_%.*s", EVENT_STEM_MAX, scan_name(&file, "", arena) ?: "");
}

static const char *event_name(const struct resolver *resolver, const struct site *site)
{
	struct strings *arena = &resolver->probes->arena;
	const struct point *point = &resolver->spec->point;
	const char *suffix = point->is_return ? "__return" : "";
	bool is_as_typed = point->kind == POINT_FUNCTION && !name_is_glob(point->function);
	const char *stem = is_as_typed ? point->function : site->name;

	if (resolver->spec->event)
		return keep_printf(arena, "%s", resolver->spec->event);
	if (point->kind == POINT_ADDRESS)
		return keep_printf(arena, "abs_%" PRIx64 "%s", point->address, suffix);
	if (is_as_typed && point->line)
		suffix = keep_printf(arena, "_L%" PRIu32, point->line);
	stem = keep_printf(arena, "%.*s", (int)strcspn(stem, ".@"), stem);
	return keep_printf(arena, "%s%s", identifier(arena, stem, EVENT_STEM_MAX), suffix);
}

/* Two points that happen to get one name, such as two lines of a function, stay apart. */
static void number_repeated_names(const struct resolver *resolver)
{
	struct probes *probes = resolver->probes;
	struct strings taken = {};

	for (size_t i = 0; i < resolver->first; i++)
		keep_printf(&taken, "%s", probe_full_name(probes, &probes->items[i]));
	for (size_t i = resolver->first; i < probes->count && !resolver->spec->event; i++)
		probes_rename(probes, i, &taken);
	strings_deinit(&taken);
}

/* ---- Values ---- */

static bool has_value(const struct probe *probe, const char *name)
{
	vector_for_each(value, &probe->values)
		if (!strcmp(value->name, name))
			return true;
	return false;
}

static void add_value(struct probes *probes, struct probe *probe, struct probe_value value)
{
	const char *stem = identifier(&probes->arena, value.name, FIELD_STEM_MAX);

	value.name = stem;
	for (int i = 1; has_value(probe, value.name); i++)
		value.name = keep_printf(&probes->arena, "%s_%d", stem, i);
	if (value.fetch.name)
		value.fetch.name = keep_text(&probes->arena, bytes_of_string(value.fetch.name));
	vector_push(&probe->values, value);
}

static void warn(struct probes *probes, const char *what, struct error *error)
{
	keep_printf(&probes->warnings, "%s: %s", what, error->message);
	error_free(error);
}

static bool add_if_readable(struct probes *probes, struct probe *probe, const struct site *site,
			    const struct variable *variable, const char *member)
{
	struct argument argument = { .steps = { &(struct step){ STEP_DOT, member }, !!member } };
	struct probe_value value = { variable->name, true };
	struct error *error = value_of_variable(site, variable, &argument, &value.fetch);
	bool is_readable = !error;

	error_free(error);
	if (is_readable && member)
		value.name = keep_printf(&probes->arena, "%s_%s", variable->name, member);
	if (is_readable)
		add_value(probes, probe, value);
	return is_readable;
}

static struct error *add_all_variables(struct probes *probes, struct probe *probe,
				       const struct site *site, const struct argument *argument)
{
	AUTO_VARIABLES struct variables variables = {};

	if (probe->is_return)
		return error_new("locals are gone at the return: probe the entry too");
	TRY(image_need_dwarf(site->image));
	variables_local(site, &variables);
	vector_for_each(variable, &variables) {
		Dwarf_Die type;

		if ((!variable->is_parameter && argument->kind == ARGUMENT_PARAMS) ||
		    add_if_readable(probes, probe, site, variable, NULL) ||
		    !type_of(&variable->die, &type) || !type_is_record(&type))
			continue;
		/* The compiler may have taken the structure apart. */
		die_for_each_child(member, &type)
			if (dwarf_tag(&member) == DW_TAG_member && dwarf_diename(&member))
				add_if_readable(probes, probe, site, variable,
						dwarf_diename(&member));
	}
	return NULL;
}

/* At a marker, argN and $argN are its operands. NULL if the argument is none of those. */
static const char *operand_of(const struct site *site, const struct argument *argument)
{
	const char *operands = site->operands, *operand = NULL, *name = argument->variable;
	uint64_t number = argument->fetch.value;
	bool is_operand = name ? scan_literal(&name, "arg") && text_scan_integer(&name, &number) &&
					  !*name :
				 argument->fetch.base == FETCH_ARGUMENT;

	if (!operands || !is_operand || argument->steps.count)
		return NULL;
	while (number-- && (operand = marker_next_operand(&operands, &site->image->arena)))
		;
	return operand;
}

static struct error *read_operand(const struct site *site, const char *operand,
				  const struct argument *argument, struct fetch *fetch)
{
	const struct fetch *around = &argument->fetch; /* as in +8($arg1) */

	TRY(marker_parse_operand(operand, site->image->probing, &site->image->arena, fetch));
	for (size_t i = 0; i < around->load_count; i++) {
		TRY(fetch_add_load(fetch, around->loads[i].offset));
		fetch->type = (struct value_type){};
	}
	return value_of_fetch(site, &argument->cast, fetch);
}

static void add_operands(struct probes *probes, struct probe *probe, const struct site *site)
{
	const char *operands = site->operands, *operand;

	for (int i = 1; (operand = marker_next_operand(&operands, &probes->arena)); i++) {
		struct probe_value value = { keep_printf(&probes->arena, "arg%d", i), true };
		struct error *error = read_operand(site, operand, &(struct argument){},
						   &value.fetch);

		if (error)
			warn(probes,
			     keep_printf(&probes->arena, "%s of %s is left out", value.name,
					 site->name),
			     error);
		else
			add_value(probes, probe, value);
	}
}

static struct error *read_retval(const struct site *site, const struct argument *argument,
				 struct fetch *fetch)
{
	/* Only a cast to a string or an array leaves the declared type out of it. */
	if (argument->variable || (site->has_dwarf && !argument->fetch.load_count &&
				   !argument->cast.size && argument->cast.kind != VALUE_STRING)) {
		if (!site->has_dwarf)
			return error_new("there is no debug information for %s", site_label(site));
		return value_of_variable(site, NULL, argument, fetch);
	}
	return value_of_fetch(site, &argument->cast, fetch);
}

static bool is_retval(const struct argument *argument)
{
	return argument->variable ? argument->variable[0] == '$' :
				    argument->fetch.base == FETCH_RETVAL;
}

static struct error *read_argument(const struct site *site, const struct argument *argument,
				   bool is_return, struct fetch *fetch)
{
	const char *operand = operand_of(site, argument);
	struct variable variable;

	*fetch = argument->fetch;
	if (is_retval(argument))
		return is_return ? read_retval(site, argument, fetch) :
				   error_new("only a %%return probe has a return value");
	if (operand)
		return read_operand(site, operand, argument, fetch);
	if (argument->kind == ARGUMENT_FETCH)
		return value_of_fetch(site, &argument->cast, fetch);
	TRY(variable_find(site, argument->variable, &variable));
	if (is_return && !variable.is_global)
		return error_new("locals are gone at the return: probe the entry too");
	return value_of_variable(site, &variable, argument, fetch);
}

/* As in perf: the last member, else the variable, else its place among the arguments. */
static struct probe_value name_value(struct probes *probes, const struct spec *spec,
				     const struct argument *argument)
{
	const char *name = argument->variable;

	vector_for_each(step, &argument->steps)
		name = step->member ?: name;
	name = argument->name ?: name;
	if (name)
		return (struct probe_value){ name + (*name == '$'), true };
	if (is_retval(argument))
		return (struct probe_value){ "retval" };
	return (struct probe_value){ keep_printf(&probes->arena, "arg%td",
						 argument - spec->arguments.items + 1) };
}

/* An argument that only some of the sites can read is left out of the others. */
static struct error *add_argument(const struct resolver *resolver, const struct sites *sites,
				  const struct argument *argument)
{
	struct probes *probes = resolver->probes;
	struct error *first_failure = NULL;
	size_t failures = 0;

	for (size_t i = 0; i < sites->count; i++) {
		struct probe *probe = &probes->items[resolver->first + i];
		const struct site *site = &sites->items[i];

		if (argument->kind == ARGUMENT_PARAMS || argument->kind == ARGUMENT_VARS) {
			TRY(add_all_variables(probes, probe, site, argument));
			continue;
		}

		struct probe_value value = name_value(probes, resolver->spec, argument);
		struct error *error = read_argument(site, argument, probe->is_return, &value.fetch);

		if (!error)
			add_value(probes, probe, value);
		else if (failures++)
			error_free(error);
		else
			first_failure = error;
	}
	if (!first_failure || failures == sites->count)
		return first_failure;
	warn(probes,
	     keep_printf(&probes->arena, "%s is left out at %zu of %zu places", argument->text,
			 failures, sites->count),
	     first_failure);
	return NULL;
}

/* ---- Places ---- */

/* Relative to a symbol, an address holds wherever the kernel was loaded. */
static struct error *place_in_kernel(const struct site *site, struct probe *probe)
{
	struct image *image = site->image;
	const struct symbol *text = image_symbol(image, "_text").first;
	struct symbol symbol;

	if (!symtab_find(image->symbols, site->address, &symbol))
		return error_new("no symbol covers %#" PRIx64, site->address);

	bool is_unique = image_symbol(image, symbol.name).is_unique;

	if (!is_unique && (!text || image->hides_addresses))
		return error_new("several functions are called '%s', and %s", symbol.name,
				 text ? "kallsyms hides their addresses: see kernel.kptr_restrict" :
					"the kernel cannot be told which is meant");
	if (!is_unique)
		symbol = *text;
	probe->symbol = symbol.name;
	probe->offset = site->address - symbol.start;
	return NULL;
}

static struct error *place_probe(const struct resolver *resolver, const struct site *site,
				 struct probe *probe)
{
	const struct point *point = &resolver->spec->point;

	if (point->kind == POINT_ADDRESS) {
		probe->offset = point->address;
		return NULL;
	}
	if (site->image->kind != IMAGE_USER)
		return place_in_kernel(site, probe);
	if (!binary_offset(site->image->binary, site->address, &probe->offset) ||
	    (site->semaphore &&
	     !binary_offset(site->image->binary, site->semaphore, &probe->semaphore)))
		return error_new("%s does not hold the code: is it only a debug file?",
				 site->image->name);
	if (!probe->is_one_of_many && image_is_indirect(site->image, site->address))
		keep_printf(&resolver->probes->warnings,
			    "'%s' is an indirect function, so this probes only the code that picks "
			    "an implementation; -F --filter '*%s*' lists those",
			    site->name, site->name);
	return NULL;
}

static bool wants_variables(const struct spec *spec)
{
	vector_for_each(argument, &spec->arguments)
		if (argument->kind != ARGUMENT_FETCH)
			return true;
	return false;
}

static struct error *resolve(struct resolver *resolver)
{
	const struct spec *spec = resolver->spec;
	const struct point *point = &spec->point;
	struct probes *probes = resolver->probes;
	struct site_query query = { point, probes->no_inlines, wants_variables(spec) };
	AUTO_SITES struct sites sites = {};

	TRY(sites_find(resolver->image, &query, &sites));
	if (sites.count > probes->limit)
		return error_new("it stands for %zu places: narrow it, or raise --max-probes",
				 sites.count);
	if (query.inlined_left_out)
		keep_printf(&probes->warnings, "%zu inlined copies of '%s' have no return to probe",
			    query.inlined_left_out, point->function);
	vector_for_each(site, &sites) {
		struct probe probe = { resolver->image, group_name(resolver, site),
				       event_name(resolver, site), .is_return = point->is_return,
				       .is_one_of_many = point->function &&
							 name_is_glob(point->function) };

		TRY(place_probe(resolver, site, &probe));
		if (site->operands && !spec->arguments.count)
			add_operands(probes, &probe, site);
		vector_push(probes, probe);
	}
	vector_for_each(argument, &spec->arguments)
		TRY(error_wrap(add_argument(resolver, &sites, argument), "%s", argument->text));
	number_repeated_names(resolver);
	return NULL;
}

struct error *probes_check_harmless(const struct probes *probes)
{
	vector_for_each(probe, probes) {
		const struct image *image = probe->image;

		if (probe == probes->items || image != probe[-1].image)
			TRY(image_check_running(image));
		if (image->kind != IMAGE_USER)
			continue;
		if (!image_has_code_at_offset(image, probe->offset))
			return error_new("%s: offset 0x%" PRIx64 " of %s is not code; an address "
					 "is an offset in the file, as objdump -F shows it",
					 probe->event, probe->offset, image->name);
		if (image_splits_instruction(image, probe->offset))
			return error_new("%s: offset %#" PRIx64
					 " is inside an instruction, which a probe would corrupt",
					 probe->event, probe->offset);
		if (probe->is_return && elf_file_section(image->binary->file, ".go.buildinfo"))
			return error_new(
				"%s: a return probe crashes a Go program when its stack moves",
				probe->event);
	}
	return NULL;
}

struct error *probes_add(struct probes *probes, struct image *image, const char *text)
{
	AUTO_SPEC struct spec spec = {};
	struct resolver resolver = { probes, image, &spec, probes->count };
	struct error *error = spec_parse(&spec, text) ?: resolve(&resolver);

	return error_wrap(error, "'%.*s'", (int)strcspn(text, " \t\r\n"), text);
}
