/* Command lines, described by tables. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

/* Stores an option's argument, which is NULL if it has none, in its target. */
typedef struct error *option_parser(const char *argument, void *target);

/* A table of these ends with a row that has no name. */
struct option_row {
	const char *name;
	char letter; /* or 0 */
	const char *argument; /* its name in --help, in [brackets] if optional; or NULL */
	option_parser *parse;
	void *target;
	const char *help; /* NULL leaves the row out of --help */
	bool unrecorded; /* it cannot change the result, so the stream's history leaves it out */
};

struct string_list {
	const char **items;
	size_t count, capacity; /* as in a VECTOR */
};

struct option_choice {
	const char *const *names; /* ends with NULL */
	unsigned int index;
};

option_parser option_flag; /* bool */
option_parser option_string; /* const char * */
option_parser option_append; /* struct string_list */
option_parser option_count; /* uint64_t, at least 1 */
option_parser option_choose; /* struct option_choice */
option_parser option_numbers; /* struct number_list, from 12,34 or 0-3 */
option_parser option_duration; /* uint64_t of nanoseconds, from 250ms, 1.5s... */
option_parser option_date; /* uint64_t of nanoseconds since 1970, from 2024-05-01T12:00 or 6h ago */
option_parser option_label; /* struct labels, from KEY=VALUE */

/*
 * Runs the parsers of `rows`, and appends the operands to `operands`. With `trailing`, what
 * follows "--" goes there instead, or NULL. Each word that can change the result goes to `history`
 * with a NUL after it.
 */
MUST_CHECK struct error *options_parse(const struct option_row *rows, int argc, char **argv,
				       struct string_list *operands, char ***trailing,
				       struct buffer *history);

/* Appends one line for each row that has a help text. */
void options_describe(const struct option_row *rows, struct buffer *out);
