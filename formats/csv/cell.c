/* Quoting for CSV. */
#include "formats/csv/cell.h"

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
void csv_put_cell(struct buffer *out, const char *text)
{
	char first = text[strspn(text, " ")];
	bool quoted = strpbrk(text, "\",;\t");

	buffer_put_string(out, quoted ? "\"" : "");
	buffer_put_string(out, first && strchr("=+-@\t", first) ? "'" : "");
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
		buffer_put(out, text, (size_t)(quote - text));
		buffer_put_string(out, "\"\"");
	}
	buffer_put_string(out, text);
	buffer_put_string(out, quoted ? "\"" : "");
}
