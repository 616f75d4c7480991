/* The Firefox Profiler's tables. */
#include "formats/firefox/columns.h"

#include "formats/json/json.h"

#define NSEC_PER_MILLISECOND 1000000

static void put_cell(struct buffer *out, const struct column *column, const uint8_t *row)
{
	uint32_t value;

	if (column->kind == COLUMN_CONSTANT) {
		buffer_put_string(out, column->text);
		return;
	}
	memcpy(&value, row + column->offset, sizeof(value));
	if (value || column->kind == COLUMN_NUMBER)
		buffer_put_decimal(out, value - (column->kind >= COLUMN_ROW_OR_NULL), 0);
	else
		buffer_put_string(out, column->kind == COLUMN_ROW_OR_MINUS_ONE ? "-1" : "null");
}

void columns_open(struct sink *sink, const char *key, struct rows rows,
		  const struct column *columns)
{
	json_open(&sink->buffer, key, '{');
	json_unsigned(&sink->buffer, "length", rows.count);
	for (const struct column *column = columns; column->name; column++) {
		json_open(&sink->buffer, column->name, '[');
		for (size_t i = 0; i < rows.count; i++)
			put_cell(column_next(sink, i), column,
				 (const uint8_t *)rows.first + i * rows.size);
		buffer_put_byte(&sink->buffer, ']');
	}
}

void put_milliseconds(struct buffer *out, uint64_t nanoseconds)
{
	uint64_t fraction = nanoseconds % NSEC_PER_MILLISECOND;
	unsigned int digits = 6;

	buffer_put_decimal(out, nanoseconds / NSEC_PER_MILLISECOND, 0);
	if (!fraction)
		return;
	for (; fraction % 10 == 0; fraction /= 10)
		digits--;
	buffer_put_byte(out, '.');
	buffer_put_zero_padded(out, fraction, digits);
}
