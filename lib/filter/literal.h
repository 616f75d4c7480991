/* The values in an expression, and the patterns that other options take. */
#pragma once

#include <regex.h>

#include "lib/field/field.h"

/* What a field is compared with. The type of a payload's field decides which half is used. */
struct literal {
	char *text;
	bool is_number;
	bool is_relative; /* a time, counted from the first sample's */
	bool is_daily; /* a time of day with no date */
	struct number low, high; /* they differ only in a range, such as 0-3 */
};

/* Fails if the field can have no such value. Free `text` even then. */
MUST_CHECK struct error *literal_parse(const struct field *field, struct bytes text,
				       struct literal *literal);

/* A POSIX extended regular expression, for pattern_destroy(). */
MUST_CHECK struct error *pattern_compile(const char *text, regex_t **pattern);
void pattern_destroy(regex_t *pattern);

static inline bool pattern_matches(const regex_t *pattern, const char *text)
{
	return !regexec(pattern, text, 0, NULL, 0);
}
