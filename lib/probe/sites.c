/* From a probe point to the places in an image's code that it stands for. */
#include "lib/probe/sites.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "lib/base/text.h"
#include "lib/binary/demangle.h"
#include "lib/probe/instances.h"
#include "lib/probe/lines.h"
#include "lib/probe/markers.h"
#include "lib/probe/names.h"
#include "lib/probe/scan.h"

/* Whether the copies of a function are wanted. */
struct verdict {
	const void *origin;
	const char *name; /* NULL if not */
};

struct site_search {
	struct image *image;
	const struct point *point;
	struct sites *sites;
	bool by_line;
	TABLE(struct verdict) verdicts;
};

void sites_deinit(struct sites *sites)
{
	vector_deinit(sites);
}

struct site site_at(struct image *image, uint64_t address)
{
	struct site site = { image, address };
	struct debuginfo *info = image_debuginfo(image);

	site.has_dwarf = info && debuginfo_function(info, address, &site.function);
	site.instance = site.function;
	return site;
}

const char *site_function(const struct site *site, uint64_t *entry)
{
	Dwarf_Die function = site->function;
	AUTO_BUFFER struct buffer name = {};
	struct symbol symbol;

	*entry = site->address;
	if (site->has_dwarf && die_entry(&function, entry) && dwarf_diename(&function))
		return dwarf_diename(&function);
	if (!symtab_find(site->image->symbols, site->address, &symbol))
		return "?";
	*entry = symbol.start;
	demangle(symbol.name, &name);
	return keep_text(&site->image->arena, buffer_view(&name));
}

const char *site_label(const struct site *site)
{
	uint64_t entry;
	const char *name = site_function(site, &entry);

	return keep_printf(&site->image->arena, "%s%+" PRId64, name,
			   (int64_t)(site->address - entry));
}

static bool site_is_inlined(const struct site *site)
{
	return site->instance.addr != site->function.addr;
}

/*
 * At one address, what the debug information says comes first, and a real function before a copy.
 */
static int by_address(const void *a, const void *b)
{
	const struct site *left = a, *right = b;

	return compare(left->address, right->address)			      ?:
		       compare(left->line, right->line)			      ?:
		       compare(right->has_dwarf, left->has_dwarf)	      ?:
		       compare(site_is_inlined(left), site_is_inlined(right)) ?:
		       compare(right->instance.addr, left->instance.addr)     ?:
		       strcmp(left->name, right->name);
}

static void sort_unique(struct sites *sites, bool by_line)
{
	size_t kept = 0;

	vector_sort(sites, by_address);
	vector_for_each(site, sites)
		if (!kept || site->address != sites->items[kept - 1].address ||
		    (by_line && site->line != sites->items[kept - 1].line))
			sites->items[kept++] = *site;
	sites->count = kept;
}

/* ---- Functions ---- */

static void add_instance(const struct site_search *search, struct found_instance *found,
			 const char *name)
{
	struct site site = { search->image, 0, name, true, found->function, found->instance };

	if (die_entry(&site.instance, &site.address) &&
	    image_has_code_at(search->image, site.address))
		vector_push(search->sites, site);
}

static const char *name_if_wanted(const struct site_search *search, Dwarf_Die *instance)
{
	const struct point *point = search->point;
	const char *name = name_match_die(point->function, instance, &search->image->arena);

	if (name && point->file &&
	    !name_match_file(point->file, die_file(instance, DW_AT_decl_file)))
		return NULL;
	return name;
}

static void visit_named(struct found_instance *found, void *context)
{
	struct site_search *search = context;
	uint32_t known = search->verdicts.count,
		 row = table_intern(&search->verdicts, &found->origin);
	struct verdict *verdict = &search->verdicts.rows[row];

	if (row > known || !found->origin)
		verdict->name = name_if_wanted(search, &found->instance);
	if (verdict->name && (search->by_line || !die_is_split_part(&found->instance)))
		add_instance(search, found, verdict->name);
}

/* Symbols add aliases, and what has no debug information. */
static void add_symbols(const struct site_search *search)
{
	const struct point *point = search->point;
	struct image *image = search->image;
	struct sites *sites = search->sites;
	struct ranges known = {};

	vector_for_each(site, sites)
		vector_push(&known, (struct range){ site->address, site->address + 1 });
	ranges_sort(&known);
	vector_for_each(symbol, &image->symbols->symbols) {
		const char *name = name_match_symbol(point->function, symbol->name, &image->arena);

		if (!name || !image_has_code_at(image, symbol->start) ||
		    ranges_find(&known, symbol->start))
			continue;

		struct site site = site_at(image, symbol->start);

		site.name = name;
		if (!point->file ||
		    (site.has_dwarf &&
		     name_match_file(point->file, die_file(&site.function, DW_AT_decl_file))))
			vector_push(sites, site);
	}
	vector_deinit(&known);
}

static struct error *no_such_function(struct image *image, const struct point *point)
{
	VECTOR(const char *) names = {};

	if (point->file)
		return error_new("no function '%s' is defined in %s", point->function, point->file);
	vector_for_each(symbol, &image->symbols->symbols)
		if (image_has_code_at(image, symbol->start))
			vector_push(&names, symbol->name);

	const char *nearest = text_nearest(point->function, names.items, names.count);

	vector_deinit(&names);
	if (nearest)
		return error_new("%s has no function '%s'; did you mean '%s'?", image->name,
				 point->function, nearest);
	return error_new("%s has no function '%s'%s; -F lists them", image->name, point->function,
			 image_dwarf(image) ? "" : ", and no debug information");
}

static struct error *find_functions(struct site_search *search, struct site_query *query)
{
	const struct point *point = search->point;
	struct sites *sites = search->sites;
	size_t kept = 0;

	dwarf_for_each_unit(unit, image_dwarf(search->image))
		unit_visit_instances(&unit, visit_named, search);
	table_deinit(&search->verdicts);
	add_symbols(search);
	if (!sites->count)
		return no_such_function(search->image, point);
	if (!search->by_line)
		sort_unique(sites, false);
	vector_for_each(site, sites)
		if (!site_is_inlined(site) || !(query->no_inlines || point->is_return))
			sites->items[kept++] = *site;
	query->inlined_left_out = query->no_inlines ? 0 : sites->count - kept;
	sites->count = kept;
	if (!kept)
		return error_new("'%s' exists only inlined%s", point->function,
				 point->is_return ? ", so it has no return to probe" : "");
	return NULL;
}

static struct error *add_offset(struct site *site, uint64_t offset)
{
	struct symbol symbol;

	if (!symtab_find(site->image->symbols, site->address, &symbol))
		symbol = (struct symbol){ .start = site->address, .size = UINT32_MAX };

	uint64_t room = symbol.start + symbol.size - site->address;

	if (offset >= room)
		return error_new("'%s' has only %" PRIu64 " bytes of code", site->name, room);
	site->address += offset;
	return NULL;
}

/* ---- Lines ---- */

/* Replaces functions with those of their lines that the point asks for. */
static void expand_to_lines(const struct point *point, struct sites *sites)
{
	AUTO_SITES struct sites functions = *sites;
	struct statements statements = {};

	*sites = (struct sites){};
	vector_for_each(function, &functions) {
		if (!function->has_dwarf)
			continue;

		uint32_t base = point->kind == POINT_FUNCTION ?
					die_declared_line(&function->instance) :
					0;

		statements.first_line = base + point->line;
		statements.last_line = point->pattern ? UINT32_MAX : base + point->last_line;
		function_statements(&function->function, &statements);
		vector_for_each(statement, &statements) {
			struct site site = *function;

			if (point->kind == POINT_FILE ?
				    !name_match_file(point->file, statement->file) :
				    statement->instance.addr != function->instance.addr)
				continue;
			site.address = statement->address;
			site.instance = statement->instance;
			site.file = statement->file;
			site.line = statement->line;
			if (point->kind == POINT_FILE)
				site.name = dwarf_diename(&site.instance) ?: site_label(&site);
			vector_push(sites, site);
		}
	}
	vector_deinit(&statements);
}

static void visit_function(struct found_instance *found, void *context)
{
	if (found->function.addr == found->instance.addr)
		add_instance(context, found, "");
}

static bool unit_has_file(Dwarf_Die *unit, const char *pattern)
{
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(unit, &files, &count))
		return false;
	for (size_t i = 0; i < count; i++)
		if (name_match_file(pattern, dwarf_filesrc(files, i, NULL, NULL)))
			return true;
	return false;
}

static struct error *find_in_file(struct site_search *search)
{
	dwarf_for_each_unit(unit, image_dwarf(search->image))
		if (unit_has_file(&unit, search->point->file))
			unit_visit_instances(&unit, visit_function, search);
	if (!search->sites->count)
		return error_new("%s has no code from a file '%s'", search->image->name,
				 search->point->file);
	return NULL;
}

static void put_without_blanks(struct buffer *out, struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!isspace(text.data[i]))
			buffer_put_byte(out, text.data[i]);
}

static bool line_matches(const char *pattern, struct bytes text, uint32_t number)
{
	AUTO_BUFFER struct buffer wanted = {}, found = {};
	struct bytes line = {};

	while (number && text_next_line(&text, &line))
		number--;
	put_without_blanks(&wanted, bytes_of_string(pattern));
	put_without_blanks(&found, line);
	return !number && !fnmatch(buffer_string(&wanted), buffer_string(&found), 0);
}

static struct error *keep_matching(const char *pattern, struct sites *sites)
{
	AUTO_BUFFER struct buffer text = {};
	const char *loaded = NULL;
	size_t kept = 0;

	vector_for_each(site, sites) {
		if (site->file != loaded) {
			text.size = 0;
			TRY(source_read(site->image,
					source_path(site->image, &site->instance, site->file),
					&text));
			loaded = site->file;
		}
		if (line_matches(pattern, text_skip_bom(buffer_view(&text)), site->line))
			sites->items[kept++] = *site;
	}
	sites->count = kept;
	return kept ? NULL : error_new("no line with code matches the pattern as a whole");
}

static struct error *find_lines(struct site_search *search, const struct site_query *query)
{
	const struct point *point = search->point;
	struct sites *sites = search->sites;

	expand_to_lines(point, sites);
	if (point->pattern)
		TRY(keep_matching(point->pattern, sites));
	if (!sites->count && !query->wants_lines)
		return error_new("that line has no code of its own; -L shows those that have");
	sort_unique(sites, query->wants_lines);
	return NULL;
}

/* Without optimization, variables are in the frame, and only once the prologue has run. */
static void skip_prologue(struct site *site)
{
	uint64_t entry;

	if (site->has_dwarf && !site_is_inlined(site) && die_entry(&site->function, &entry) &&
	    entry == site->address && !function_is_optimized(&site->function))
		site->address = function_body(&site->function);
}

/* In a program it is a file offset. In the kernel it is where the code is in this boot. */
static struct error *find_absolute(struct image *image, const struct site_query *query,
				   struct sites *sites)
{
	uint64_t address = query->point->address;
	struct site site = { image, address };

	if (image->kind == IMAGE_USER) {
		size_t size = elf_file_image(image->binary->file).size;

		if (address >= size)
			return error_new(
				"an address is an offset in the file, and %s has only %#zx bytes",
				image->name, size);
		if (binary_vaddr(image->binary, address, &site.address) && query->wants_variables)
			site = site_at(image, site.address);
	} else if (query->wants_variables) {
		return error_new(
			"an absolute address in the kernel has no variables: use FUNC+OFFSET");
	}
	vector_push(sites, site);
	return NULL;
}

struct error *sites_find(struct image *image, struct site_query *query, struct sites *sites)
{
	const struct point *point = query->point;
	bool by_line = point->has_line || point->pattern || query->wants_lines;
	struct site_search search = { image, point, sites, by_line };

	if (point->kind == POINT_ADDRESS)
		return find_absolute(image, query, sites);
	if (point->kind == POINT_MARKER)
		return markers_find(image, point, query->wants_variables, sites);
	if (by_line || point->file)
		TRY(image_need_dwarf(image));
	TRY(point->kind == POINT_FILE ? find_in_file(&search) : find_functions(&search, query));
	if (by_line)
		TRY(find_lines(&search, query));
	vector_for_each(site, sites) {
		if (point->offset)
			TRY(add_offset(site, point->offset));
		else if (query->wants_variables && !point->is_return)
			skip_prologue(site);
	}
	return NULL;
}
