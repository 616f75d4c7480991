/* Reads and writes the text of address filters. */
#include "lib/filter/address.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#define BLANKS " \t\r\n"

static const char *const action_names[] = {
	[ADDRESS_FILTER] = "filter",
	[ADDRESS_START] = "start",
	[ADDRESS_STOP] = "stop",
	[ADDRESS_TRACESTOP] = "tracestop",
};

static bool has_range(enum address_action action)
{
	return action == ADDRESS_FILTER || action == ADDRESS_TRACESTOP;
}

void address_filters_deinit(struct address_filters *filters)
{
	vector_for_each(filter, &filters->all) {
		free(filter->first.name);
		free(filter->last.name);
		free(filter->file);
		free(filter->real_path);
	}
	vector_deinit(&filters->all);
	binary_close(filters->kernel);
	finder_deinit(&filters->finder);
}

static bool take_mark(const char **at, char mark)
{
	*at += strspn(*at, BLANKS);
	if (**at != mark)
		return false;
	++*at;
	return true;
}

/* The caller frees the word, which may be empty. */
static char *take_word(const char **at, const char *stops)
{
	const char *start = *at + strspn(*at, BLANKS);
	size_t size = strcspn(start, stops);

	*at = start + size;
	return bytes_to_string(bytes_of(start, size));
}

static bool parse_number(const char *word, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(word, &end, 0);
	return isdigit((unsigned char)*word) && !*end && !errno;
}

static struct error *take_occurrence(const char **at, int *occurrence)
{
	*occurrence = OCCURRENCE_ONLY;
	if (!take_mark(at, '#'))
		return NULL;

	AUTO_FREE char *word = take_word(at, BLANKS ",/@");
	uint64_t number = OCCURRENCE_GLOBAL;

	if (strcasecmp(word, "g") != 0 && (!parse_number(word, &number) || number > INT_MAX))
		return error_new("expected a number or g after '#', not '%s'", word);
	*occurrence = (int)number;
	return NULL;
}

static struct error *take_place(const char **at, const char *after, struct address_symbol *symbol,
				uint64_t *number)
{
	AUTO_FREE char *word = take_word(at, BLANKS ",/@#");

	if (!*word)
		return error_new("expected a symbol or a number after '%s'", after);
	if (isdigit((unsigned char)*word))
		return parse_number(word, number) ? NULL : error_new("'%s' is not a number", word);
	symbol->name = TAKE(word);
	return take_occurrence(at, &symbol->occurrence);
}

static struct error *take_action(const char **at, enum address_action *action)
{
	AUTO_FREE char *word = take_word(at, BLANKS);

	for (*action = 0; *action < ARRAY_SIZE(action_names); ++*action)
		if (!strcmp(word, action_names[*action]))
			return NULL;
	return error_new("expected filter, start, stop or tracestop, not '%s'", word);
}

static struct error *take_filter(const char **at, struct address_filter *filter)
{
	TRY(take_action(at, &filter->action));

	const char *action = action_names[filter->action];

	TRY(take_place(at, action, &filter->first, &filter->start));
	if (take_mark(at, '/'))
		TRY(take_place(at, "/", &filter->last, &filter->size));
	if (take_mark(at, '@')) {
		filter->file = take_word(at, BLANKS ",");
		if (!*filter->file)
			return error_new("expected a file after '@'");
	}
	if (has_range(filter->action) && !address_filter_has_symbols(filter) && !filter->size)
		return error_new("'%s %#" PRIx64 "' needs a size, as in '%s %#" PRIx64 " / 0x100'",
				 action, filter->start, action, filter->start);
	return NULL;
}

struct error *address_filters_parse(struct address_filters *filters, const char *text)
{
	do {
		vector_push(&filters->all, (struct address_filter){});
		TRY(take_filter(&text, &vector_last(&filters->all)));
		text += strspn(text, BLANKS ",");
	} while (*text);
	return NULL;
}

void address_filters_put(const struct address_filters *filters, struct buffer *out)
{
	vector_for_each(filter, &filters->all) {
		/* To the kernel, a tracestop is a stop that has a size. */
		enum address_action action = filter->action == ADDRESS_TRACESTOP ? ADDRESS_STOP :
										   filter->action;

		buffer_printf(out, "%s%s 0x%" PRIx64, filter == filters->all.items ? "" : ",",
			      action_names[action], filter->start);
		if (has_range(filter->action))
			buffer_printf(out, "/0x%" PRIx64, filter->size);
		if (filter->file)
			buffer_printf(out, "@%s", filter->real_path ?: filter->file);
	}
}
