/* What trace-probe answers without privileges: functions, lines and variables. */
#include "cmd/probe/ask.h"

#include "lib/base/text.h"
#include "lib/binary/demangle.h"
#include "lib/probe/lines.h"
#include "lib/probe/location.h"
#include "lib/probe/markers.h"
#include "lib/probe/rule.h"
#include "lib/probe/scan.h"
#include "lib/probe/types.h"

void put_line(struct buffer *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *line = xvasprintf(format, arguments);
	va_end(arguments);

	text_escape_with_tabs(out, bytes_of_string(line));
	buffer_put_byte(out, '\n');
}

void ask_definitions(struct probes *probes, struct buffer *out)
{
	AUTO_BUFFER struct buffer line = {};

	probes_separate(probes);
	vector_for_each(probe, probes) {
		line.size = 0;
		probe_print(probe, &line);
		put_line(out, "%s", buffer_string(&line));
	}
}

static int by_text(const void *a, const void *b)
{
	return bytes_compare(*(const struct bytes *)a, *(const struct bytes *)b);
}

static void add_markers(struct image *image, const char *rule, struct strings *names)
{
	AUTO_SITES struct sites markers = {};

	error_free(markers_find(image, &(struct point){ .function = "*" }, false, &markers));
	vector_for_each(marker, &markers) {
		const char *name = keep_printf(&image->arena, "%%%s:%s", marker->provider,
					       marker->name);

		if (rule_matches(rule, name, NULL))
			keep_printf(names, "%s", name);
	}
}

struct error *ask_functions(struct image *image, const struct ask_options *options,
			    struct buffer *out)
{
	const char *rule = options->filter ?: options->no_demangle ? "!_* | _Z* | _R*" : "!_*";
	AUTO_BUFFER struct buffer name = {};
	struct strings names = {};

	if (!image->symbols->symbols.count)
		return error_new("%s has no symbols", image->name);
	vector_for_each(symbol, &image->symbols->symbols) {
		name.size = 0;
		if (options->no_demangle)
			buffer_put_string(&name, symbol->name);
		else
			demangle(symbol->name, &name);
		name.size = strcspn(buffer_string(&name), "@"); /* without its version */
		if (image_has_code_at(image, symbol->start) &&
		    rule_matches(rule, buffer_string(&name), NULL))
			strings_intern(&names, buffer_view(&name));
	}
	if (strchr(rule, '%'))
		add_markers(image, rule, &names);
	vector_sort(&names.all, by_text);
	vector_for_each(each, &names.all)
		put_line(out, "%.*s", BYTES_ARG(*each));
	strings_deinit(&names);
	return NULL;
}

/* One source file, or one function of it. */
struct listing {
	const char *path;
	uint32_t base; /* what is taken off a line's number */
	uint32_t first, last;
	struct ranges marked;
	uint32_t last_marked;
};

static size_t indentation(struct bytes line)
{
	return (size_t)(text_trim(line).data - line.data);
}

/*
 * Debug information does not say where a function ends. After its last line with code, that is at
 * a brace that is indented as the declaration is, or before whatever else is no deeper.
 */
static bool is_past_function(struct bytes line, struct bytes previous, struct bytes declaration)
{
	size_t depth = indentation(declaration);
	struct bytes code = text_trim(line);

	if (bytes_end_with(text_trim(previous), "}") && indentation(previous) <= depth)
		return true;
	return code.size && indentation(line) <= depth && !strchr("{}#", code.data[0]);
}

static void print_listing(const struct listing *listing, struct bytes text, struct buffer *out)
{
	struct bytes line, previous = {}, declaration = {};

	for (uint32_t number = 1; number <= listing->last && text_next_line(&text, &line);
	     number++) {
		if (number == listing->base)
			declaration = line;
		if (listing->base && number > listing->last_marked &&
		    is_past_function(line, previous, declaration))
			break;
		if (number >= listing->first && ranges_find(&listing->marked, number))
			put_line(out, "%7u  %.*s", number - listing->base, BYTES_ARG(line));
		else if (number >= listing->first)
			put_line(out, "         %.*s", BYTES_ARG(line));
		previous = line;
	}
}

static struct listing listing_of(const struct point *point, struct site *site)
{
	uint32_t base = point->kind == POINT_FUNCTION ? die_declared_line(&site->instance) : 0;

	return (struct listing){ source_path(site->image, &site->instance, site->file), base,
				 base + point->line, base + point->last_line };
}

/* Lists the function or file of the first site, and takes all that are in it out of `sites`. */
static struct error *list_next(const struct point *point, struct sites *sites, struct buffer *out)
{
	struct site first = sites->items[0];
	struct listing listing = listing_of(point, &first);
	AUTO_BUFFER struct buffer text = {};
	size_t kept = 0;

	TRY(source_read(first.image, listing.path, &text));
	vector_for_each(site, sites) {
		struct listing own = listing_of(point, site);

		if (own.base != listing.base ||
		    strcmp(basename(own.path), basename(listing.path)) != 0) {
			sites->items[kept++] = *site;
			continue;
		}
		vector_push(&listing.marked, (struct range){ site->line, site->line + 1 });
		listing.last_marked = max(listing.last_marked, site->line);
	}
	sites->count = kept;
	ranges_sort(&listing.marked);
	if (point->kind == POINT_FUNCTION)
		put_line(out, "<%s@%s:%u>", first.name, listing.path, point->line);
	else
		put_line(out, "<%s:%u>", listing.path, point->line);

	size_t heading_end = out->size;

	print_listing(&listing, text_skip_bom(buffer_view(&text)), out);
	vector_deinit(&listing.marked);
	return out->size > heading_end ? NULL : error_new("it ends before that line");
}

struct error *ask_lines(struct image *image, const char *text, struct buffer *out)
{
	AUTO_SPEC struct spec spec = {};
	AUTO_SITES struct sites sites = {};

	TRY(spec_parse_lines(&spec, text));

	struct point whole = spec.point;

	whole.line = 0;
	whole.last_line = INT32_MAX;
	TRY(sites_find(image, &(struct site_query){ &whole, .wants_lines = true }, &sites));
	if (!sites.count)
		return error_new("the debug information has no lines for it");
	while (sites.count)
		TRY(list_next(&spec.point, &sites, out));
	return NULL;
}

static bool print_variable(const struct site *site, struct variable *variable,
			   const struct ask_options *options, struct buffer *out)
{
	AUTO_BUFFER struct buffer type = {}, ranges = {};
	bool is_valid = variable_is_readable(site, variable, 0);

	if ((!is_valid && !options->ranges) ||
	    (options->filter && !rule_matches(options->filter, variable->name, NULL)))
		return false;
	type_print_of(&variable->die, &type);
	if (options->ranges) {
		variable_print_ranges(site, variable, 0, &ranges);
		put_line(out, "\t\t[%s]\t%s\t%s\t@<%s>", is_valid ? "VAL" : "INV",
			 buffer_string(&type), variable->name, buffer_string(&ranges));
	} else {
		put_line(out, "\t\t%s\t%s", buffer_string(&type), variable->name);
	}
	return true;
}

struct error *ask_variables(struct image *image, const char *text,
			    const struct ask_options *options, struct buffer *out)
{
	AUTO_SPEC struct spec spec = {};
	AUTO_SITES struct sites sites = {};

	TRY(spec_parse(&spec, text));
	if (spec.arguments.count)
		return error_new("-V takes a point, with no arguments");
	TRY(image_need_dwarf(image));
	TRY(sites_find(image, &(struct site_query){ &spec.point, options->no_inlines, true },
		       &sites));
	put_line(out, "Available variables at %s", text);
	vector_for_each(site, &sites) {
		AUTO_VARIABLES struct variables variables = {};
		bool any = false;

		if (!spec.point.is_return)
			variables_local(site, &variables);
		if (options->externs && site->has_dwarf)
			variables_global(site, &variables);
		put_line(out, "\t@<%s>", site_label(site));
		vector_for_each(variable, &variables)
			any |= print_variable(site, variable, options, out);
		if (!any)
			put_line(out, "\t\t(No matched variables)");
	}
	return NULL;
}
