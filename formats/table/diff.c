/* The table of trace-diff. Percentages are of the base's total. */
#include "formats/table/diff.h"

#include <inttypes.h>

static const char *const verdicts[] = {
	[VERDICT_GREW] = "grew",
	[VERDICT_SHRANK] = "shrank",
	[VERDICT_UNSURE] = "unsure",
	[VERDICT_SAME] = "same",
};

static void add_row(struct sheet *sheet, const struct comparison *comparison,
		    const struct comparison_row *row, enum weight_unit unit)
{
	double whole = comparison->total.mean[SIDE_BASE];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (comparison->shares)
			sheet_add_percent(sheet, 100 * row->mean[side], false);
		else
			sheet_add_amount(sheet, row->mean[side], unit, false);
	}
	if (!comparison->shares)
		sheet_add_amount(sheet, row->change, unit, true);
	sheet_add_percent(sheet, weight_percent(row->change, whole), true);
	sheet_add_percent(sheet, weight_percent(row->bound, whole), false);
	sheet_add_text(sheet, bytes_of_string(verdicts[row->verdict]));
	sheet_add_text(sheet, row->name ? strings_get(&comparison->names, row->name) :
					  bytes_of_string(DIFF_TOTAL));
}

static void put_side(struct buffer *out, const char *name, const struct comparison *comparison,
		     enum side side)
{
	uint32_t runs = comparison->runs[side];

	buffer_printf(out, "%s: %" PRIu32 " run%s, ", name, runs, runs == 1 ? "" : "s");
	weight_put(out, comparison->samples[side], UNIT_SAMPLES);
	buffer_put_string(out, " samples");
}

void diff_put(struct buffer *out, const struct comparison *comparison,
	      const struct diff_options *options)
{
	struct sheet sheet = { options->format };

	if (sheet.format == SHEET_TEXT) {
		put_side(out, "# base", comparison, SIDE_BASE);
		put_side(out, "; new", comparison, SIDE_NEW);
		if (!comparison_shows_spread(comparison))
			buffer_put_string(out, "; one run a side can give false alarms");
		buffer_put_byte(out, '\n');
	}
	sheet_add_column(&sheet, "base", "Base", true);
	sheet_add_column(&sheet, "new", "New", true);
	if (!comparison->shares)
		sheet_add_column(&sheet, "change", "Change", true);
	sheet_add_column(&sheet, "change_percent", comparison->shares ? "Change" : "Of base", true);
	sheet_add_column(&sheet, "bound_percent", "Bound", true);
	sheet_add_column(&sheet, "verdict", "Verdict", false);
	sheet_add_column(&sheet, "sym", "Function", false);
	vector_for_each(row, &comparison->rows)
		if (options->all || row->verdict != VERDICT_SAME)
			add_row(&sheet, comparison, row, options->unit);
	add_row(&sheet, comparison, &comparison->total, options->unit);
	sheet_flush(&sheet, out);
	sheet_deinit(&sheet);
}
