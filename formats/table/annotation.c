/* The tables of trace-report --annotate. */
#include <inttypes.h>

#include "formats/table/reporter.h"

static void add_annotation_row(struct reporter *reporter, const struct annotation *annotation,
			       const struct annotation_row *row)
{
	struct sheet *sheet = &reporter->sheet;
	const char *file = strings_text(&annotation->texts, row->file);
	AUTO_BUFFER struct buffer text = {};

	reporter_begin_row(reporter, &row->sums);
	sheet_add_text(sheet, bytes_of_string(row->key.body ? "instruction" : "line"));
	sheet_add_text(sheet, strings_get(&annotation->texts, row->function));
	sheet_add_text(sheet, bytes_of_string(file));
	if (row->line)
		buffer_put_decimal(&text, row->line, 0);
	sheet_add_digits(sheet, buffer_view(&text));
	text.size = 0;
	if (*file)
		buffer_printf(&text, "%s:%" PRIu32, basename(file), row->line);
	else if (!row->key.body)
		buffer_put_string(&text, "[unknown]");
	sheet_add_text(sheet, buffer_view(&text));
	text.size = 0;
	if (row->key.body)
		buffer_printf(&text, "0x%" PRIx64, row->key.address);
	sheet_add_text(sheet, buffer_view(&text));
	sheet_add_text(sheet, strings_get(&annotation->texts, row->text));
}

void report_put_annotation(struct buffer *out, const struct annotation *annotation,
			   const struct tally *tally, struct report_options *options)
{
	struct reporter reporter = { out, tally, options };
	struct sheet *sheet = &reporter.sheet;

	reporter_start(&reporter, SHOW_SELF_AND_TOTAL);
	sheet_add_column(sheet, "type", NULL, false);
	sheet_add_column(sheet, "sym", NULL, false);
	sheet_add_column(sheet, "file", NULL, false);
	sheet_add_column(sheet, "line", NULL, true);
	sheet_add_column(sheet, NULL, "Line", false);
	sheet_add_column(sheet, "vaddr", NULL, false);
	sheet_add_column(sheet, "text", "Code", false);

	struct sheet_column *address = &vector_last(&sheet->columns) - 1;

	for (uint32_t i = 1; i <= annotation->rows.count; i++) {
		const struct annotation_row *row = &annotation->rows.rows[i];

		if (row->key.event != row[-1].key.event || row->key.body != row[-1].key.body) {
			reporter_begin_table(
				&reporter, row->key.event, row->key.body ? "Instructions" : "Lines",
				row->key.body ? strings_text(&annotation->texts, row->function) :
						annotation->function.pattern);
			address->heading = row->key.body ? "Address" : NULL;
		}
		add_annotation_row(&reporter, annotation, row);
	}
	reporter_finish(&reporter);
}
