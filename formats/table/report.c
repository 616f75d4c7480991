/* The tables of trace-report. */
#include "formats/table/report.h"

#include <inttypes.h>

#include "lib/base/cursor.h"
#include "lib/base/text.h"

struct reporter {
	struct buffer *out;
	const struct tally *tally;
	const struct report_options *options;
	struct sheet sheet;
	const struct tally_event *event; /* of the open table, or NULL */
};

static enum weight_unit unit_of(const struct reporter *reporter)
{
	return weigher_unit(reporter->options->weigher, reporter->event->first);
}

static void add_sum_columns(struct sheet *sheet)
{
	sheet_add_column(sheet, "event", NULL, false);
	sheet_add_column(sheet, "self_percent", "Self", true);
	sheet_add_column(sheet, "total_percent", "Total", true);
	sheet_add_column(sheet, "self", "Weight", true);
	sheet_add_column(sheet, "total", NULL, true);
	sheet_add_column(sheet, "samples", "Samples", true);
}

static void add_sums(struct reporter *reporter, const struct sums *sums)
{
	struct sheet *sheet = &reporter->sheet;
	double whole = (double)reporter->event->weight;

	sheet_add_text(sheet, bytes_of_string(reporter->event->name));
	if (sheet->format == SHEET_TEXT && !sums->last_walk) {
		for (int column = 0; column < 5; column++)
			sheet_add_digits(sheet, bytes_of("", 0));
		return;
	}
	sheet_add_percent(sheet, weight_percent((double)sums->self, whole), false);
	sheet_add_percent(sheet, weight_percent((double)sums->total, whole), false);
	sheet_add_weight(sheet, sums->self, unit_of(reporter));
	sheet_add_weight(sheet, sums->total, unit_of(reporter));
	sheet_add_weight(sheet, sums->samples, UNIT_SAMPLES);
}

/* Ends the open table. In text, the next one has a title: "# SUBJECT FUNCTION in EVENT: ...". */
static void begin_table(struct reporter *reporter, uint32_t event, const char *subject,
			const char *function)
{
	struct buffer *out = reporter->out;
	bool is_first = !reporter->event;

	if (!is_first)
		sheet_flush(&reporter->sheet, out);
	reporter->event = &reporter->tally->events.items[event - 1];
	if (reporter->sheet.format != SHEET_TEXT)
		return;
	buffer_put_string(out, is_first ? "# " : "\n# ");
	if (function) {
		buffer_printf(out, "%s of ", subject);
		text_escape(out, bytes_of_string(function), NULL);
		buffer_put_string(out, " in ");
	}
	text_escape(out, bytes_of_string(reporter->event->name), NULL);
	buffer_put_string(out, ": ");
	weight_put(out, (double)reporter->event->samples, UNIT_SAMPLES);
	buffer_put_string(out,
			  reporter->event->samples == 1 ? " sample, weight " : " samples, weight ");
	weight_put(out, (double)reporter->event->weight, unit_of(reporter));
	if (reporter->event->cut_samples) {
		buffer_put_string(out, "; cut stacks: ");
		weight_put(out, (double)reporter->event->cut_samples, UNIT_SAMPLES);
	}
	buffer_put_byte(out, '\n');
}

static void finish(struct reporter *reporter)
{
	if (reporter->event || reporter->sheet.format == SHEET_CSV)
		sheet_flush(&reporter->sheet, reporter->out);
	sheet_deinit(&reporter->sheet);
}

static void add_values(struct sheet *sheet, const struct breakdown *breakdown,
		       const struct breakdown_row *row)
{
	AUTO_BUFFER struct buffer time = {};

	vector_for_each(key, &breakdown->keys->all) {
		bool is_time = sort_key_is_time(breakdown->keys, key);

		if (is_time)
			sort_keys_put_slice(breakdown->keys, breakdown_slice(breakdown, row),
					    &time);

		struct bytes value = is_time ? buffer_view(&time) :
					       breakdown_value(breakdown, row, key);

		if (key->is_number && !bytes_start_with(value, "["))
			sheet_add_digits(sheet, value);
		else
			sheet_add_text(sheet, value);
	}
}

void report_put_breakdown(struct buffer *out, const struct breakdown *breakdown,
			  const struct tally *tally, const struct report_options *options)
{
	struct reporter reporter = { out, tally, options, { options->format } };
	uint64_t shown = 0;

	add_sum_columns(&reporter.sheet);
	vector_for_each(key, &breakdown->keys->all)
		sheet_add_column(&reporter.sheet, key->field.name, key->heading, key->is_number);
	vector_for_each(number, &breakdown->order) {
		const struct breakdown_row *row = &breakdown->rows.rows[*number];
		uint64_t weight = options->by_total ? row->sums.total : row->sums.self;

		if (reporter.event != &tally->events.items[row->key.event - 1]) {
			begin_table(&reporter, row->key.event,
				    breakdown->view == VIEW_CALLERS ? "Callers" : "Callees",
				    breakdown->function.pattern);
			shown = 0;
		}
		if ((options->top && shown++ >= options->top) ||
		    weight_percent((double)weight, (double)reporter.event->weight) <
			    options->least_percent)
			continue;
		add_sums(&reporter, &row->sums);
		add_values(&reporter.sheet, breakdown, row);
	}
	finish(&reporter);
}

static void add_annotation_row(struct reporter *reporter, const struct annotation *annotation,
			       const struct annotation_row *row)
{
	struct sheet *sheet = &reporter->sheet;
	const char *file = strings_text(&annotation->texts, row->file);
	AUTO_BUFFER struct buffer text = {};

	add_sums(reporter, &row->sums);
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
			   const struct tally *tally, const struct report_options *options)
{
	struct reporter reporter = { out, tally, options, { options->format } };
	struct sheet *sheet = &reporter.sheet;

	add_sum_columns(sheet);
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
			begin_table(&reporter, row->key.event,
				    row->key.body ? "Instructions" : "Lines",
				    row->key.body ?
					    strings_text(&annotation->texts, row->function) :
					    annotation->function.pattern);
			address->heading = row->key.body ? "Address" : NULL;
		}
		add_annotation_row(&reporter, annotation, row);
	}
	finish(&reporter);
}
