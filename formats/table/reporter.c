/* What all of trace-report's tables have in common. */
#include "formats/table/reporter.h"

#include "lib/base/text.h"

enum weight_unit reporter_unit(const struct reporter *reporter)
{
	return weigher_unit(reporter->options->weigher, reporter->event->first);
}

void reporter_start(struct reporter *reporter, enum shown_sums shown)
{
	const struct report_options *options = reporter->options;
	struct sheet *sheet = &reporter->sheet;
	bool is_flat = shown == SHOW_SELF_AND_TOTAL;

	*sheet = (struct sheet){ options->format, .width = options->width,
				 .wrote_csv_header = options->wrote_csv_header };
	sheet_add_column(sheet, "event", NULL, false);
	sheet_add_column(sheet, options->has_interval ? "interval" : NULL, NULL, true);
	if (shown == SHOW_NO_SUMS)
		return;
	sheet_add_column(sheet, "self_percent", shown == SHOW_TOTAL ? NULL : "Self", true);
	sheet_add_column(sheet, "total_percent", "Total", true);
	sheet_add_column(sheet, "self", is_flat ? "Weight" : NULL, true);
	sheet_add_column(sheet, "total", is_flat ? NULL : "Weight", true);
	sheet_add_column(sheet, options->lacks_counts ? NULL : "samples",
			 is_flat && !options->lacks_counts ? "Samples" : NULL, true);
}

void reporter_begin_row(struct reporter *reporter, const struct sums *sums)
{
	struct sheet *sheet = &reporter->sheet;
	double whole = (double)reporter->event->weight;
	enum weight_unit unit = reporter_unit(reporter);

	sheet_add_text(sheet, bytes_of_string(reporter->event->name));
	sheet_add_weight(sheet, reporter->options->interval_number, UNIT_SAMPLES);
	if (!sums)
		return;
	/* Text is easier to read with no zeroes beside an instruction that nothing was added to. */
	if (sheet->format == SHEET_TEXT && !sums->last_walk) {
		for (int column = 0; column < 5; column++)
			sheet_add_digits(sheet, bytes_of("", 0));
		return;
	}
	sheet_add_percent(sheet, weight_percent((double)sums->self, whole), false);
	sheet_add_percent(sheet, weight_percent((double)sums->total, whole), false);
	sheet_add_weight(sheet, sums->self, unit);
	sheet_add_weight(sheet, sums->total, unit);
	sheet_add_weight(sheet, sums->samples, UNIT_SAMPLES);
}

static void put_counts(const struct reporter *reporter, struct buffer *out)
{
	const struct tally_event *event = reporter->event;
	const struct weigher *weigher = reporter->options->weigher;

	if (!reporter->options->lacks_counts) {
		weight_put(out, (double)event->samples, UNIT_SAMPLES);
		buffer_put_string(out, event->samples == 1 ? " sample, " : " samples, ");
	}
	text_escape(out,
		    bytes_of_string(weigher->by == WEIGH_FIELD ? weigher_name(weigher) : "weight"),
		    NULL);
	buffer_put_byte(out, ' ');
	weight_put(out, (double)event->weight, reporter_unit(reporter));
	if (event->cut_samples && !reporter->options->lacks_counts) {
		buffer_put_string(out, "; cut stacks: ");
		weight_put(out, (double)event->cut_samples, UNIT_SAMPLES);
	}
}

void reporter_begin_table(struct reporter *reporter, uint32_t event, const char *subject,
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
	put_counts(reporter, out);
	buffer_put_byte(out, '\n');
}

void reporter_finish(struct reporter *reporter)
{
	if (reporter->event || reporter->sheet.format == SHEET_CSV)
		sheet_flush(&reporter->sheet, reporter->out);
	reporter->options->wrote_csv_header = reporter->sheet.wrote_csv_header;
	sheet_deinit(&reporter->sheet);
}
