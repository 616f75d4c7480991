/* Prints an engine's answer. Except for the user's own SQL, its first column is the event. */
#include "cmd/query/print.h"

#include "lib/base/strings.h"
#include "lib/base/text.h"
#include "lib/query/answer.h"

/* A table shows no more of a list than this. */
#define ITEMS_SHOWN 3
#define BUILD_ID_SHOWN 12

enum style { AS_IT_IS, AS_PERCENT, AS_CHANGE, AS_WEIGHT, AS_COUNT, AS_LIST, AS_BUILDS };

static const struct column {
	const char *key, *heading;
	enum style style;
} known_columns[] = {
	{ "percent", "Share", AS_PERCENT },
	{ "weight", "Weight", AS_WEIGHT },
	{ "samples", "Samples", AS_COUNT },
	{ "sym", "Symbol" },
	{ "time", "Time" },
	{ "base_percent", "Base", AS_PERCENT },
	{ "new_percent", "New", AS_PERCENT },
	{ "change_percent", "Change", AS_CHANGE },
	{ "began", "Began" },
	{ "exe_build_ids", "Program builds", AS_BUILDS },
	{ "build_ids", "Binary builds", AS_BUILDS },
	{ "hosts", "Hosts", AS_LIST },
};

struct printer {
	const struct question *question;
	struct sheet sheet;
	struct strings names, events;
	VECTOR(enum style) styles;
	struct answer_row row, list;
	struct buffer text, folded;
	bool has_weight;
};

static struct bytes text_of(struct printer *printer, struct bytes json)
{
	printer->text.size = 0;
	answer_put_text(&printer->text, json);
	buffer_string(&printer->text);
	return buffer_view(&printer->text);
}

static size_t first_cell(const struct printer *printer)
{
	return printer->question->kind != ASK_SQL;
}

static struct column column_of(struct printer *printer, const struct answer_cell *cell)
{
	const struct question *question = printer->question;
	const char *name = strings_text(
		&printer->names, strings_intern(&printer->names, text_of(printer, cell->name)));

	if (question->kind == ASK_SQL)
		return (struct column){ name, name };
	for (size_t i = 0; i < question->key_count; i++)
		if (!strcmp(name, (char[]){ 'k', 'e', 'y', (char)('1' + i), '\0' }))
			return (struct column){ question->keys[i], question->keys[i] };
	for (size_t i = 0; i < ARRAY_SIZE(known_columns); i++)
		if (!strcmp(name, known_columns[i].key))
			return known_columns[i];
	return (struct column){ name, name };
}

static void add_columns(struct printer *printer)
{
	for (size_t i = first_cell(printer); i < printer->row.count; i++) {
		const struct answer_cell *cell = &printer->row.items[i];
		struct column column = column_of(printer, cell);

		sheet_add_column(&printer->sheet, column.key, column.heading,
				 cell->type == ANSWER_NUMBER);
		vector_push(&printer->styles, column.style);
	}
}

static void add_list(struct printer *printer, enum style style)
{
	bool is_short = printer->sheet.format == SHEET_TEXT;
	size_t count = printer->list.count, shown = is_short ? min(count, ITEMS_SHOWN) : count;
	struct buffer *text = &printer->text;

	text->size = 0;
	for (size_t i = 0; i < shown; i++) {
		buffer_put_string(text, i ? " " : "");

		size_t start = text->size;

		answer_put_text(text, printer->list.items[i].value);
		if (is_short && style == AS_BUILDS)
			text->size = min(text->size, start + BUILD_ID_SHOWN);
	}
	if (shown < count)
		buffer_printf(text, " and %zu more", count - shown);
	sheet_add_text(&printer->sheet, buffer_view(text));
}

static void add_number(struct printer *printer, struct bytes digits, enum style style,
		       enum weight_unit unit)
{
	struct sheet *sheet = &printer->sheet;
	double number = strtod((const char *)text_of(printer, digits).data, NULL);

	printer->has_weight |= style == AS_COUNT && number > 0;
	if (style == AS_PERCENT || style == AS_CHANGE)
		sheet_add_percent(sheet, number, style == AS_CHANGE);
	else if (style != AS_IT_IS && sheet->format == SHEET_TEXT)
		sheet_add_amount(sheet, number, style == AS_WEIGHT ? unit : UNIT_EVENTS, false);
	else
		sheet_add_digits(sheet, digits);
}

static void add_cell(struct printer *printer, const struct answer_cell *cell, enum style style,
		     enum weight_unit unit)
{
	struct sheet *sheet = &printer->sheet;

	if (cell->type == ANSWER_NUMBER)
		add_number(printer, cell->value, style, unit);
	else if (cell->type != ANSWER_STRING && sheet->format == SHEET_JSON)
		sheet_add_digits(sheet, cell->value);
	else if (cell->type == ANSWER_NULL)
		sheet_add_digits(sheet, bytes_of_string(""));
	else if (style >= AS_LIST && answer_split(cell->value, &printer->list))
		add_list(printer, style);
	else
		sheet_add_text(sheet, text_of(printer, cell->value));
}

/* The table keeps only an event's name, and a space is in it if the weight is not the period. */
static enum weight_unit unit_of(struct bytes event)
{
	bool is_clock = bytes_start_with(event, "cpu-clock") ||
			bytes_start_with(event, "task-clock");

	return is_clock && !memchr(event.data, ' ', event.size) ? UNIT_NANOSECONDS : UNIT_EVENTS;
}

static struct error *add_row(struct printer *printer, struct bytes line)
{
	const struct answer_row *row = &printer->row;
	size_t first = first_cell(printer);
	enum weight_unit unit = UNIT_EVENTS;

	if (answer_split(line, &printer->row) && !printer->styles.count)
		add_columns(printer);
	if (!printer->styles.count || row->count != first + printer->styles.count)
		return error_new("cannot read this row of the answer: %.*s", BYTES_ARG(line));
	if (first) {
		struct bytes event = text_of(printer, row->items[0].value);

		unit = unit_of(event);
		strings_intern(&printer->events, event);
	}
	if (printer->question->kind == ASK_STACKS && printer->sheet.format == SHEET_TEXT) {
		for (size_t i = first; i < row->count; i++) {
			answer_put_text(&printer->folded, row->items[i].value);
			buffer_put_byte(&printer->folded, i + 1 < row->count ? ' ' : '\n');
		}
		return NULL;
	}
	for (size_t i = first; i < row->count; i++)
		add_cell(printer, &row->items[i], printer->styles.items[i - first], unit);
	return NULL;
}

static struct error *check_events(const struct printer *printer)
{
	AUTO_BUFFER struct buffer list = {};

	for (size_t i = 0; i < printer->question->key_count; i++)
		if (!strcmp(printer->question->keys[i], "event"))
			return NULL;
	if (strings_count(&printer->events) <= 1)
		return NULL;
	for (string_id id = 1; id <= strings_count(&printer->events); id++)
		buffer_printf(&list, "%s%s", id > 1 ? ", " : "",
			      strings_text(&printer->events, id));
	return error_new("several events have samples; choose one with --event NAME, or give --by "
			 "event: %s",
			 buffer_string(&list));
}

static struct error *add_rows(struct printer *printer, struct bytes answer)
{
	/* Spark also prints what its settings have become. */
	for (struct bytes line; text_next_line(&answer, &line);)
		if (bytes_start_with(line, "{"))
			TRY(add_row(printer, line));
	return check_events(printer);
}

struct error *print_answer(struct buffer *out, const struct question *question, struct bytes answer,
			   enum sheet_format format, bool *is_blank)
{
	struct printer printer = { question, { format } };
	struct error *error = add_rows(&printer, answer);

	*is_blank = !printer.styles.count || (question->kind == ASK_TREND && !printer.has_weight);
	if (!error && printer.sheet.cells.count)
		sheet_flush(&printer.sheet, out);
	else if (!error)
		buffer_put_bytes(out, buffer_view(&printer.folded));
	sheet_deinit(&printer.sheet);
	strings_deinit(&printer.names);
	strings_deinit(&printer.events);
	vector_deinit(&printer.styles);
	vector_deinit(&printer.row);
	vector_deinit(&printer.list);
	buffer_deinit(&printer.text);
	buffer_deinit(&printer.folded);
	return error;
}
