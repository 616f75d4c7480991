/* Probes and line ranges as users write them. */
#include "lib/probe/spec.h"

#include <ctype.h>

#include "lib/base/text.h"
#include "lib/probe/scan.h"

#define BLANKS " \t\r\n"

void spec_deinit(struct spec *spec)
{
	vector_for_each(argument, &spec->arguments)
		vector_deinit(&argument->steps);
	vector_deinit(&spec->arguments);
	strings_deinit(&spec->arena);
}

/* Up to one of `stops`, unless a backslash comes before it. "::" belongs to a name. */
static const char *take_part(const char **at, const char *stops, struct strings *arena)
{
	AUTO_BUFFER struct buffer part = {};

	while (**at) {
		if (scan_literal(at, "::")) {
			buffer_put_string(&part, "::");
			continue;
		}
		if (strchr(stops, **at))
			break;
		/* Before a wildcard, the backslash stays for the glob. */
		if (**at == '\\' && (*at)[1] && strchr("*?[]", *++*at))
			buffer_put_byte(&part, '\\');
		buffer_put_byte(&part, (uint8_t)(*(*at)++));
	}
	return part.size ? keep_text(arena, buffer_view(&part)) : NULL;
}

static bool scan_line(const char **at, uint32_t *line)
{
	uint64_t number;

	if (!text_scan_integer(at, &number) || number > INT32_MAX)
		return false;
	*line = (uint32_t)number;
	return true;
}

/* FUNC[@FILE], or FILE, which a dot or a slash gives away. */
static struct error *parse_place(struct spec *spec, const char **at, bool file_alone)
{
	struct point *point = &spec->point;
	const char *name = take_part(at, "@:+%;" BLANKS, &spec->arena);

	if (!name)
		return error_new("it names no function, file or address");
	point->function = name;
	if (scan_literal(at, "@")) {
		point->file = take_part(at, ":+%;" BLANKS, &spec->arena);
		return point->file ? NULL : error_new("@ needs a source file");
	}
	if (strpbrk(name, "./") && (file_alone || **at == ':' || **at == ';'))
		*point = (struct point){ .kind = POINT_FILE, .file = name };
	return NULL;
}

static struct error *parse_event_name(struct spec *spec, const char **at)
{
	const char *rest = *at, *group = NULL, *event = scan_name(&rest, "", &spec->arena);
	size_t before = strcspn(*at, "=;\\" BLANKS);

	if ((*at)[before] != '=')
		return NULL;
	if (event && scan_literal(&rest, ":")) {
		group = event;
		event = scan_name(&rest, "", &spec->arena);
	}
	if (!event || !scan_literal(&rest, "=") || isdigit((unsigned char)*event) ||
	    isdigit((unsigned char)**at))
		return error_new("an event's name has letters, digits and underscores, and starts "
				 "with no digit; write \\= for an = in a function's name");
	spec->group = group;
	spec->event = event;
	*at = rest;
	return NULL;
}

static bool is_marker(const char *text)
{
	const char *after = text + strcspn(text, ":.@" BLANKS);

	return *text == '%' || (!strncmp(text, "sdt_", 4) && after[0] == ':' && after[1] != ':' &&
				!isdigit((unsigned char)after[1]));
}

static struct error *parse_marker(struct spec *spec, const char **at)
{
	struct point *point = &spec->point;

	scan_literal(at, "%");
	point->kind = POINT_MARKER;
	point->function = take_part(at, ":" BLANKS, &spec->arena);
	if (point->function && scan_literal(at, ":")) {
		point->provider = point->function;
		scan_literal(&point->provider, "sdt_");
		point->function = take_part(at, BLANKS, &spec->arena);
	}
	return point->function ? NULL : error_new("a marker is written %%[PROVIDER:]NAME");
}

static struct error *parse_point(struct spec *spec, const char **at)
{
	struct point *point = &spec->point;

	if (is_marker(*at))
		return parse_marker(spec, at);
	if (!strncasecmp(*at, "0x", 2)) {
		point->kind = POINT_ADDRESS;
		if (!text_scan_integer(at, &point->address))
			return error_new("the address does not fit in 64 bits");
		point->is_return = scan_literal(at, "%return");
		return NULL;
	}
	TRY(parse_place(spec, at, false));
	if (scan_literal(at, ":")) {
		point->has_line = true;
		if (!scan_line(at, &point->line))
			return error_new("a line number must follow the colon");
		point->last_line = point->line;
	} else if (scan_literal(at, "+")) {
		if (!text_scan_integer(at, &point->offset))
			return error_new("an offset in bytes must follow the +");
	} else if (scan_literal(at, ";")) {
		point->pattern = take_part(at, BLANKS, &spec->arena);
		if (!point->pattern)
			return error_new("a pattern must follow the semicolon");
	} else {
		point->is_return = scan_literal(at, "%return");
	}
	return NULL;
}

static struct error *parse_steps(struct argument *argument, const char **at, struct strings *arena)
{
	for (;;) {
		struct step step = {};

		if (scan_literal(at, "[")) {
			step.kind = STEP_INDEX;
			if (!scan_signed(at, &step.index) || !scan_literal(at, "]"))
				return error_new("an index is a number in brackets");
		} else if (**at == '.' || !strncmp(*at, "->", 2)) {
			step.kind = **at == '.' ? STEP_DOT : STEP_ARROW;
			*at += step.kind == STEP_DOT ? 1 : 2;
			if (!(step.member = scan_name(at, "", arena)))
				return error_new("a member's name is missing");
		} else {
			return NULL;
		}
		vector_push(&argument->steps, step);
	}
}

static struct error *parse_value(struct argument *argument, const char **at, struct strings *arena)
{
	if (scan_literal(at, "$params")) {
		argument->kind = ARGUMENT_PARAMS;
	} else if (scan_literal(at, "$vars")) {
		argument->kind = ARGUMENT_VARS;
	} else if (!strncmp(*at, "$retval", 7) && (*at)[7] && strchr("-.[", (*at)[7])) {
		argument->variable = scan_name(at, "$", arena);
	} else if (isalpha((unsigned char)**at) || **at == '_') {
		argument->variable = scan_name(at, "", arena);
		while (scan_literal(at, "::")) {
			const char *inner = scan_name(at, "", arena);

			if (!inner)
				return error_new("a name must follow the ::");
			argument->variable = keep_printf(arena, "%s::%s", argument->variable,
							 inner);
		}
	} else {
		argument->kind = ARGUMENT_FETCH;
		return fetch_parse(at, arena, &argument->fetch);
	}
	return argument->variable ? parse_steps(argument, at, arena) : NULL;
}

static struct error *parse_argument(struct argument *argument, struct strings *arena)
{
	const char *at = argument->text, *name = scan_name(&at, "", arena);

	if (name && !isdigit((unsigned char)*name) && scan_literal(&at, "="))
		argument->name = name;
	else
		at = argument->text;
	TRY(parse_value(argument, &at, arena));

	bool is_many = argument->kind == ARGUMENT_PARAMS || argument->kind == ARGUMENT_VARS;

	if (is_many && (argument->name || *at))
		return error_new("it stands for several values, so it takes no name or type");
	if (scan_literal(&at, ":"))
		TRY(value_type_parse(&at, &argument->cast));
	argument->cast.in_user |= scan_literal(&at, "@user");
	return *at ? error_new("unexpected '%s'", at) : NULL;
}

bool spec_is_value(const char *word, const struct arch_probing *probing)
{
	size_t name_size = strcspn(word, "=:" BLANKS);

	word += word[name_size] == '=' ? name_size + 1 : 0;
	if (*word != '%')
		return *word && strchr("$@+-", *word);

	/* Any other name after a percent sign is a marker's. */
	AUTO_FREE char *name = bytes_to_string(bytes_of(word + 1, strcspn(word + 1, ":" BLANKS)));

	return arch_saved_register(probing, name);
}

/* What was pasted or saved may have a byte-order mark and white space around it. */
static const char *tidy(struct spec *spec, const char *text)
{
	*spec = (struct spec){};
	return keep_text(&spec->arena, text_trim(text_skip_bom(bytes_of_string(text))));
}

struct error *spec_parse(struct spec *spec, const char *text)
{
	const char *at = tidy(spec, text);

	TRY(parse_event_name(spec, &at));
	TRY(parse_point(spec, &at));
	if (*at && !strchr(BLANKS, *at))
		return error_new("unexpected '%.*s'; a function takes one of +OFFSET, :LINE, "
				 "%%return and ;PATTERN",
				 (int)strcspn(at, BLANKS), at);
	while (*(at += strspn(at, BLANKS))) {
		struct bytes word = bytes_of(at, strcspn(at, BLANKS));

		at += word.size;
		vector_push(&spec->arguments,
			    (struct argument){ .text = keep_text(&spec->arena, word) });

		struct argument *argument = &vector_last(&spec->arguments);

		TRY(error_wrap(parse_argument(argument, &spec->arena), "%s", argument->text));
	}
	return NULL;
}

struct error *spec_parse_lines(struct spec *spec, const char *text)
{
	struct point *point = &spec->point;
	const char *at = tidy(spec, text);
	uint32_t count;

	TRY(parse_place(spec, &at, true));
	point->last_line = INT32_MAX;
	if (scan_literal(&at, ":")) {
		if (!scan_line(&at, &point->line))
			return error_new("a line number must follow the colon");
		if (scan_literal(&at, "+")) {
			if (!scan_line(&at, &count) || !count)
				return error_new("a number of lines must follow the +");
			point->last_line = min(point->line + count - 1, INT32_MAX);
		} else if (scan_literal(&at, "-") &&
			   (!scan_line(&at, &point->last_line) || point->last_line < point->line)) {
			return error_new("a later line must follow the -");
		}
	}
	return *at ? error_new("unexpected '%s'", at) : NULL;
}
