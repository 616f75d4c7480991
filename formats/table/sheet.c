/* Rows and columns, written as aligned text, CSV or JSON Lines. */
#include "formats/table/sheet.h"

#include <math.h>

#include "formats/csv/cell.h"
#include "formats/json/json.h"
#include "lib/base/text.h"

#define GAP 2
#define ELLIPSIS "..."
#define WIDTH_MIN 8 /* to which a column of names may be cut */
#define WIDTH_MAX 60 /* a longer cell pushes only its own row aside */

void sheet_deinit(struct sheet *sheet)
{
	vector_deinit(&sheet->columns);
	vector_deinit(&sheet->cells);
	buffer_deinit(&sheet->text);
}

void sheet_add_column(struct sheet *sheet, const char *key, const char *heading, bool is_number)
{
	vector_push(&sheet->columns, (struct sheet_column){ key, heading, is_number });
}

struct sheet_column *sheet_find_column(struct sheet *sheet, const char *key)
{
	vector_for_each(column, &sheet->columns)
		if (column->key && !strcmp(column->key, key))
			return column;
	return NULL;
}

static void end_cell(struct sheet *sheet, bool is_number)
{
	size_t start = sheet->cells.count ? vector_last(&sheet->cells).end : 0;

	vector_push(&sheet->cells, (struct sheet_cell){ start, sheet->text.size, is_number });
}

void sheet_add_text(struct sheet *sheet, struct bytes text)
{
	if (sheet->format == SHEET_JSON)
		buffer_put_bytes(&sheet->text, text);
	else
		text_escape(&sheet->text, text, NULL);
	end_cell(sheet, false);
}

void sheet_add_digits(struct sheet *sheet, struct bytes digits)
{
	buffer_put_bytes(&sheet->text, digits);
	end_cell(sheet, true);
}

void sheet_add_weight(struct sheet *sheet, uint64_t weight, enum weight_unit unit)
{
	if (sheet->format == SHEET_TEXT)
		weight_put(&sheet->text, (double)weight, unit);
	else
		buffer_put_decimal(&sheet->text, weight, 0);
	end_cell(sheet, true);
}

void sheet_add_amount(struct sheet *sheet, double amount, enum weight_unit unit, bool with_sign)
{
	amount = round(amount) + 0.0; /* adding zero takes the sign off a zero */
	if (sheet->format == SHEET_TEXT) {
		buffer_put_string(&sheet->text, with_sign && amount > 0 ? "+" : "");
		weight_put(&sheet->text, amount, unit);
	} else {
		buffer_printf(&sheet->text, "%.0f", amount);
	}
	end_cell(sheet, true);
}

void sheet_add_percent(struct sheet *sheet, double percent, bool with_sign)
{
	bool is_text = sheet->format == SHEET_TEXT;

	buffer_printf(&sheet->text, "%s%.2f%s", is_text && with_sign && percent > 0 ? "+" : "",
		      percent, is_text ? "%" : "");
	end_cell(sheet, true);
}

static struct bytes text_of(const struct sheet *sheet, const struct sheet_cell *cell)
{
	return bytes_of(sheet->text.data + cell->start, cell->end - cell->start);
}

static size_t count_letters(struct bytes text)
{
	size_t count = 0;

	for (size_t at = 0; at < text.size; at++)
		count += (text.data[at] & 0xc0) != 0x80;
	return count;
}

static struct bytes first_letters(struct bytes text, size_t count)
{
	size_t size = 0;

	while (size < text.size && ((text.data[size] & 0xc0) == 0x80 || count--))
		size++;
	return bytes_of(text.data, size);
}

static void put_cell(const struct sheet *sheet, const struct sheet_column *column,
		     struct bytes text, struct buffer *out)
{
	bool is_cut = sheet->width && count_letters(text) > column->width;

	buffer_put_bytes(out,
			 is_cut ? first_letters(text, column->width - strlen(ELLIPSIS)) : text);
	buffer_put_string(out, is_cut ? ELLIPSIS : "");
}

/* With no cells, the headings. */
static void put_text_row(const struct sheet *sheet, const struct sheet_cell *cells,
			 struct buffer *out)
{
	size_t blanks = 0;

	for (size_t i = 0; i < sheet->columns.count; i++) {
		const struct sheet_column *column = &sheet->columns.items[i];
		struct bytes text = cells ? text_of(sheet, &cells[i]) :
					    bytes_of_string(column->heading);
		size_t padding = column->width - min(column->width, count_letters(text));

		if (!column->heading)
			continue;
		blanks += column->is_number ? padding : 0;
		if (text.size) {
			buffer_fill(out, ' ', blanks);
			put_cell(sheet, column, text, out);
			blanks = 0;
		}
		blanks += GAP + (column->is_number ? 0 : padding);
	}
	buffer_put_byte(out, '\n');
}

/* With no cells, the keys. */
static void put_csv_row(const struct sheet *sheet, const struct sheet_cell *cells,
			struct buffer *out)
{
	const char *comma = "";

	for (size_t i = 0; i < sheet->columns.count; i++) {
		const char *key = sheet->columns.items[i].key;

		if (!key)
			continue;
		buffer_put_string(out, comma);
		comma = ",";

		AUTO_FREE char *text = bytes_to_string(cells ? text_of(sheet, &cells[i]) :
							       bytes_of_string(key));

		if (cells && cells[i].is_number)
			buffer_put_string(out, text);
		else
			csv_put_cell(out, text);
	}
	buffer_put_byte(out, '\n');
}

static void put_json_row(const struct sheet *sheet, const struct sheet_cell *cells,
			 struct buffer *out)
{
	buffer_put_byte(out, '{');
	for (size_t i = 0; i < sheet->columns.count; i++) {
		struct bytes text = text_of(sheet, &cells[i]);

		if (!sheet->columns.items[i].key || (cells[i].is_number && !text.size))
			continue;
		json_string(out, NULL, sheet->columns.items[i].key);
		buffer_put_byte(out, ':');
		if (cells[i].is_number)
			buffer_put_bytes(out, text);
		else
			json_put_string(out, text);
	}
	buffer_put_string(out, "}\n");
}

static void measure_columns(struct sheet *sheet)
{
	vector_for_each(column, &sheet->columns)
		column->width = bytes_of_string(column->heading).size;
	for (size_t i = 0; i < sheet->cells.count; i++) {
		struct sheet_column *column = &sheet->columns.items[i % sheet->columns.count];
		size_t width = count_letters(text_of(sheet, &sheet->cells.items[i]));

		column->width = max(column->width, min(width, max(sheet->width, WIDTH_MAX)));
	}
}

/* Narrows the widest column of names until a line fits. The last may be twice as wide as others. */
static void fit_columns(struct sheet *sheet)
{
	for (;;) {
		struct sheet_column *widest = NULL;
		size_t line = 0, most = 0;

		vector_for_each(column, &sheet->columns) {
			size_t claim = column->width *
				       (column == &vector_last(&sheet->columns) ? 1 : 2);

			if (!column->heading)
				continue;
			line += column->width + GAP;
			if (!column->is_number && column->width > WIDTH_MIN && claim > most) {
				widest = column;
				most = claim;
			}
		}
		if (!widest || line <= sheet->width + GAP)
			return;
		widest->width--;
	}
}

void sheet_flush(struct sheet *sheet, struct buffer *out)
{
	static void (*const put_row[])(const struct sheet *, const struct sheet_cell *,
				       struct buffer *) = {
		[SHEET_TEXT] = put_text_row, [SHEET_CSV] = put_csv_row, [SHEET_JSON] = put_json_row
	};

	buffer_reserve(&sheet->text, 1);
	if (sheet->format == SHEET_TEXT) {
		measure_columns(sheet);
		if (sheet->width)
			fit_columns(sheet);
		put_text_row(sheet, NULL, out);
	} else if (sheet->format == SHEET_CSV && !sheet->wrote_csv_header) {
		put_csv_row(sheet, NULL, out);
		sheet->wrote_csv_header = true;
	}
	for (size_t i = 0; i < sheet->cells.count; i += sheet->columns.count)
		put_row[sheet->format](sheet, &sheet->cells.items[i], out);
	sheet->cells.count = sheet->text.size = 0;
}
