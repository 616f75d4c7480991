/* Taking words and numbers off the front of what a user typed. */
#include "lib/probe/scan.h"

#include <ctype.h>
#include <errno.h>

bool scan_literal(const char **at, const char *literal)
{
	if (strncmp(*at, literal, strlen(literal)) != 0)
		return false;
	*at += strlen(literal);
	return true;
}

bool scan_unsigned(const char **at, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**at))
		return false;
	errno = 0;
	*value = strtoull(*at, &end, strncasecmp(*at, "0x", 2) ? 10 : 16);
	if (errno)
		return false;
	*at = end;
	return true;
}

bool scan_signed(const char **at, int64_t *value)
{
	bool negative = **at == '-';
	const char *digits = *at + (negative || **at == '+');
	uint64_t magnitude;

	if (!scan_unsigned(&digits, &magnitude))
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
