/* Command lines, described by tables. */
#include "cmd/common/options.h"

#include <errno.h>
#include <getopt.h>
#include <time.h>

#include "lib/base/duration.h"
#include "lib/base/text.h"
#include "lib/field/wall_time.h"
#include "lib/model/labels.h"
#include "lib/record/sysfs.h"

#define LONG_OPTION_BASE 256
#define OPERAND 1 /* what getopt gives for one, with "-" in front of the letters */
#define HELP_COLUMN 26

struct error *option_flag(const char *argument, void *target)
{
	*(bool *)target = true;
	return NULL;
}

struct error *option_string(const char *argument, void *target)
{
	*(const char **)target = argument;
	return NULL;
}

struct error *option_append(const char *argument, void *target)
{
	vector_push((struct string_list *)target, argument);
	return NULL;
}

struct error *option_count(const char *argument, void *target)
{
	char *end;

	errno = 0;

	uint64_t count = strtoull(argument, &end, 10);

	if (*end || errno || !count || strchr(argument, '-'))
		return error_new("'%s' is not a whole number above 0", argument);
	*(uint64_t *)target = count;
	return NULL;
}

struct error *option_label(const char *argument, void *target)
{
	size_t size = strspn(argument,
			     "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

	if (!size || argument[size] != '=')
		return error_new("'%s' is not KEY=VALUE, with a key of letters, digits and _",
				 argument);
	if (!labels_set(target, bytes_of(argument, size), bytes_of_string(argument + size + 1)))
		return error_new("a recording can have at most %d labels", LABELS_MAX);
	return NULL;
}

struct error *option_choose(const char *argument, void *target)
{
	struct option_choice *choice = target;
	AUTO_BUFFER struct buffer all = {};

	for (unsigned int i = 0; choice->names[i]; i++) {
		if (!strcmp(argument, choice->names[i])) {
			choice->index = i;
			return NULL;
		}
		buffer_printf(&all, "%s%s", i ? ", " : "", choice->names[i]);
	}
	return error_new("'%s' is not one of: %s", argument, buffer_string(&all));
}

struct error *option_numbers(const char *argument, void *target)
{
	return number_list_parse(target, argument) ?
		       NULL :
		       error_new("'%s' is not a list of numbers, such as 12,34", argument);
}

struct error *option_duration(const char *argument, void *target)
{
	if (!duration_parse(bytes_of_string(argument), NSEC_PER_SEC, target))
		return error_new("'%s' is not a time, such as 250ms or 1.5s", argument);
	return NULL;
}

struct error *option_date(const char *argument, void *target)
{
	struct bytes text = text_trim(bytes_of_string(argument));
	uint64_t now = (uint64_t)time(NULL) * NSEC_PER_SEC, age;
	struct typed_time typed;

	if (wall_time_parse(text, &typed) && typed.has_date) {
		*(uint64_t *)target = typed.time;
		return NULL;
	}
	if (bytes_end_with(text, "ago"))
		text.size -= strlen("ago");
	if (!duration_parse(text, 0, &age) || age > now)
		return error_new("'%s' is not a time, such as 2024-05-01, 2024-05-01T12:00 or 6h",
				 argument);
	*(uint64_t *)target = now - age;
	return NULL;
}

static int argument_kind(const struct option_row *row)
{
	if (!row->argument)
		return no_argument;
	return row->argument[0] == '[' ? optional_argument : required_argument;
}

static const struct option_row *row_for(const struct option_row *rows, int code)
{
	if (code >= LONG_OPTION_BASE)
		return &rows[code - LONG_OPTION_BASE];
	while (rows->name && (!code || rows->letter != code))
		rows++;
	return rows->name ? rows : NULL;
}

static struct error *explain(const struct option_row *rows, const char *word)
{
	const struct option_row *row = row_for(rows, optopt);

	if (row && row->argument)
		return error_new("--%s needs an argument: %s", row->name, row->argument);
	if (row)
		return error_new("--%s takes no argument", row->name);
	if (optopt)
		return error_new("unknown option -%c; see --help", optopt);

	AUTO_FREE char *typed = bytes_to_string(bytes_of(word + 2, strcspn(word + 2, "=")));
	struct string_list names = {};

	for (row = rows; row->name; row++)
		vector_push(&names, row->name);

	const char *nearest = text_nearest(typed, names.items, names.count);

	vector_deinit(&names);
	if (nearest)
		return error_new("unknown option --%s; did you mean --%s?", typed, nearest);
	return error_new("unknown option --%s; see --help", typed);
}

static void record_word(struct buffer *history, const char *word)
{
	buffer_put(history, word, strlen(word) + 1);
}

static void record_option(struct buffer *history, const struct option_row *row, bool is_long)
{
	if (is_long)
		buffer_printf(history, "--%s", row->name);
	else
		buffer_printf(history, "-%c", row->letter);
	if (argument_kind(row) == required_argument)
		buffer_put_byte(history, '\0');
	else if (optarg && is_long)
		buffer_put_byte(history, '=');
	record_word(history, optarg ? optarg : "");
}

/* The caller frees the result. */
static struct option *getopt_tables(const struct option_row *rows, struct buffer *letters)
{
	size_t count = 0;

	while (rows[count].name)
		count++;

	struct option *table = xcalloc(count + 1, sizeof(*table));

	buffer_put_string(letters, "-:");
	for (size_t i = 0; i < count; i++) {
		int kind = argument_kind(&rows[i]);

		table[i] = (struct option){ rows[i].name, kind, NULL, LONG_OPTION_BASE + (int)i };
		if (rows[i].letter)
			buffer_printf(letters, "%c%.*s", rows[i].letter, kind, "::");
	}
	return table;
}

struct error *options_parse(const struct option_row *rows, int argc, char **argv,
			    struct string_list *operands, char ***trailing, struct buffer *history)
{
	AUTO_BUFFER struct buffer letters = {};
	AUTO_FREE struct option *table = getopt_tables(rows, &letters);

	for (int code;
	     (code = getopt_long(argc, argv, buffer_string(&letters), table, NULL)) >= 0;) {
		if (code == OPERAND) {
			vector_push(operands, optarg);
			record_word(history, optarg);
			continue;
		}

		const struct option_row *row = row_for(rows, code);

		if (!row)
			return explain(rows, argv[optind - 1]);
		if (!row->unrecorded)
			record_option(history, row, code >= LONG_OPTION_BASE);
		TRY(error_wrap(row->parse(optarg, row->target), "--%s", row->name));
	}
	if (optind < argc)
		record_word(history, "--");
	if (trailing)
		*trailing = optind < argc ? argv + optind : NULL;
	for (int i = optind; i < argc; i++) {
		record_word(history, argv[i]);
		if (!trailing)
			vector_push(operands, argv[i]);
	}
	return NULL;
}

void options_describe(const struct option_row *rows, struct buffer *out)
{
	for (const struct option_row *row = rows; row->name; row++) {
		size_t start = out->size;

		if (!row->help)
			continue;
		if (row->letter)
			buffer_printf(out, "  -%c, --%s", row->letter, row->name);
		else
			buffer_printf(out, "      --%s", row->name);
		if (argument_kind(row) == optional_argument)
			buffer_printf(out, "[=%s", row->argument + 1);
		else if (row->argument)
			buffer_printf(out, " %s", row->argument);
		buffer_fill(out, ' ', HELP_COLUMN - min(out->size - start, HELP_COLUMN - 2));
		buffer_printf(out, "%s\n", row->help);
	}
}
