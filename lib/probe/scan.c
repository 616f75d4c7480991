/* Taking words and numbers off the front of what a user typed. */
#include "lib/probe/scan.h"

#include <ctype.h>

bool scan_literal(const char **at, const char *literal)
{
	if (strncmp(*at, literal, strlen(literal)) != 0)
		return false;
	*at += strlen(literal);
	return true;
}

bool scan_signed(const char **at, int64_t *value)
{
	bool negative = **at == '-';
	const char *digits = *at + (negative || **at == '+');
	uint64_t magnitude;

	if (!text_scan_integer(&digits, &magnitude))
		return false;
	*value = (int64_t)(negative ? -magnitude : magnitude);
	*at = digits;
	return true;
}

const char *scan_name(const char **at, const char *also, struct strings *arena)
{
	const char *start = *at;

	while (**at && (isalnum((unsigned char)**at) || **at == '_' || strchr(also, **at)))
		++*at;
	return *at > start ? keep_text(arena, bytes_of(start, (size_t)(*at - start))) : NULL;
}

const char *keep_printf(struct strings *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);
	va_end(arguments);
	return keep_text(arena, bytes_of_string(text));
}
