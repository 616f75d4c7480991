/* A breakdown as tables: of sums, of percentiles, as a tree, over time, or as histograms. */
#include "formats/table/reporter.h"

#define BAR_WIDTH 40
#define INDENT_MAX 32 /* levels of a tree; deeper ones are numbered */
#define EMPTY_SLICES_MAX 1000 /* in one gap; more are left out */

static const struct {
	const char *key, *heading;
	unsigned int percent;
} percentiles[] = {
	{ "p50", "p50", 50 },
	{ "p90", "p90", 90 },
	{ "p99", "p99", 99 },
	{ "max", "Max", 100 },
};

struct table_writer {
	struct reporter reporter;
	const struct breakdown *breakdown;
	struct strings keys; /* of the columns whose own names are taken */
	struct buffer cell;
};

static void add_key_columns(struct table_writer *writer)
{
	struct sheet *sheet = &writer->reporter.sheet;

	vector_for_each(key, &writer->breakdown->keys->all) {
		const char *name = key->field.name;
		struct sheet_column *rival = sheet_find_column(sheet, name);

		if (rival && field_is(&key->field, "event")) {
			rival->key = NULL;
		} else if (rival) {
			writer->cell.size = 0;
			buffer_printf(&writer->cell, PAYLOAD_PREFIX "%s", name);
			name = strings_text(&writer->keys,
					    strings_intern(&writer->keys,
							   buffer_view(&writer->cell)));
		}
		sheet_add_column(sheet, name, key->heading, key->is_number);
	}
}

static void put_indent(struct buffer *out, uint32_t depth)
{
	buffer_fill(out, ' ', 2 * (size_t)min(depth, INDENT_MAX));
	if (depth > INDENT_MAX)
		buffer_printf(out, "(%u) ", depth);
}

static void add_key_cells(struct table_writer *writer, const struct breakdown_row *row,
			  uint64_t slice)
{
	const struct sort_keys *keys = writer->breakdown->keys;
	struct sheet *sheet = &writer->reporter.sheet;
	struct buffer *cell = &writer->cell;
	uint32_t depth = sheet->format == SHEET_TEXT ? row->depth : 0;

	vector_for_each(key, &keys->all) {
		cell->size = 0;
		if (sort_key_is_of_frame(key) && !key->is_number) {
			put_indent(cell, depth);
			depth = 0;
		}
		if (sort_key_is_time(keys, key))
			sort_keys_put_slice(keys, slice, cell);
		else
			buffer_put_bytes(cell, breakdown_value(writer->breakdown, row, key));
		if (key->is_number && !bytes_start_with(buffer_view(cell), "["))
			sheet_add_digits(sheet, buffer_view(cell));
		else
			sheet_add_text(sheet, buffer_view(cell));
	}
}

/* Whatever is more than nothing gets a mark. */
static void add_bar(struct table_writer *writer, uint64_t amount, uint64_t most)
{
	double share = amount ? (double)amount / (double)most : 0;

	writer->cell.size = 0;
	buffer_fill(&writer->cell, '#', max((size_t)(share * BAR_WIDTH + 0.5), amount != 0));
	sheet_add_text(&writer->reporter.sheet, buffer_view(&writer->cell));
}

static void begin_table(struct table_writer *writer, uint32_t event)
{
	enum breakdown_view view = writer->breakdown->view;

	reporter_begin_table(&writer->reporter, event,
			     view == VIEW_CALLERS || view == VIEW_FROM_LEAVES ? "Callers" :
										"Callees",
			     writer->breakdown->function.pattern);
}

/* Calls `put` for the rows of each event, which are together in breakdown.order. */
static void put_tables(struct table_writer *writer,
		       void (*put)(struct table_writer *writer, const uint32_t *rows, size_t count))
{
	const struct breakdown *breakdown = writer->breakdown;
	const uint32_t *order = breakdown->order.items;
	size_t end = 0;

	for (uint32_t event = 1; event <= writer->reporter.tally->events.count; event++) {
		size_t first = end;

		while (end < breakdown->order.count &&
		       breakdown->rows.rows[order[end]].key.event == event)
			end++;
		if (end == first && breakdown->function.pattern)
			continue;
		begin_table(writer, event);
		if (end > first)
			put(writer, &order[first], end - first);
	}
	reporter_finish(&writer->reporter);
	strings_deinit(&writer->keys);
	buffer_deinit(&writer->cell);
}

static void put_rows(struct table_writer *writer, const uint32_t *rows, size_t count)
{
	const struct breakdown *breakdown = writer->breakdown;
	struct sheet *sheet = &writer->reporter.sheet;

	for (size_t i = 0; i < count; i++) {
		const struct breakdown_row *row = &breakdown->rows.rows[rows[i]];

		reporter_begin_row(&writer->reporter, &row->sums);
		if (breakdown->keeps_spreads) {
			const struct durations *spread = &breakdown->spreads.slots[rows[i]];

			sheet_add_weight(sheet, spread->count, UNIT_SAMPLES);
			for (size_t p = 0; p < ARRAY_SIZE(percentiles); p++)
				sheet_add_weight(
					sheet, durations_percentile(spread, percentiles[p].percent),
					reporter_unit(&writer->reporter));
		}
		if (view_is_tree(breakdown->view))
			sheet_add_weight(sheet, row->depth, UNIT_SAMPLES);
		add_key_cells(writer, row, breakdown_slice(breakdown, row));
	}
}

static void put_slice(struct table_writer *writer, const struct breakdown_row *row, uint64_t slice,
		      uint64_t most)
{
	reporter_begin_row(&writer->reporter, &row->sums);
	add_key_cells(writer, row, slice);
	add_bar(writer, row->sums.total, most);
}

/* A stall may be a time with no samples, so an empty slice has a row too. */
static void put_slices(struct table_writer *writer, const uint32_t *rows, size_t count)
{
	const struct breakdown *breakdown = writer->breakdown;
	const struct row_limits *limits = &writer->reporter.options->limits;
	const struct breakdown_row empty = { .sums.last_walk = 1 };
	bool shows_empty = !limits->top && limits->least_percent <= 0;
	uint64_t quantum = breakdown->keys->quantum, most = 0, next = 0;

	for (size_t i = 0; i < count; i++)
		most = max(most, breakdown->rows.rows[rows[i]].sums.total);
	for (size_t i = 0; i < count; i++) {
		const struct breakdown_row *row = &breakdown->rows.rows[rows[i]];
		uint64_t slice = breakdown_slice(breakdown, row);

		if (i && shows_empty && slice != SLICE_NONE &&
		    (slice - next) / quantum <= EMPTY_SLICES_MAX)
			for (; next < slice; next += quantum)
				put_slice(writer, &empty, next, most);
		put_slice(writer, row, slice, most);
		next = slice + quantum;
	}
}

void report_put_breakdown(struct buffer *out, const struct breakdown *breakdown,
			  const struct tally *tally, struct report_options *options)
{
	struct table_writer writer = { { out, tally, options }, breakdown };
	struct sheet *sheet = &writer.reporter.sheet;
	bool is_tree = view_is_tree(breakdown->view);
	bool is_timeline = sort_keys_are_time(breakdown->keys) && !breakdown->keeps_spreads;

	reporter_start(&writer.reporter, breakdown->keeps_spreads ? SHOW_TOTAL :
					 is_tree		  ? SHOW_TREE :
								    SHOW_SELF_AND_TOTAL);
	if (breakdown->keeps_spreads) {
		sheet_add_column(sheet, "count", "Count", true);
		for (size_t p = 0; p < ARRAY_SIZE(percentiles); p++)
			sheet_add_column(sheet, percentiles[p].key, percentiles[p].heading, true);
	}
	if (is_tree)
		sheet_add_column(sheet, "level", NULL, true);
	add_key_columns(&writer);
	if (is_timeline)
		sheet_add_column(sheet, NULL, "", false);
	put_tables(&writer, is_timeline ? put_slices : put_rows);
}

static void put_histogram(struct table_writer *writer, uint32_t number)
{
	const struct breakdown_row *row = &writer->breakdown->rows.rows[number];
	struct sheet *sheet = &writer->reporter.sheet;
	enum weight_unit unit = reporter_unit(&writer->reporter);
	struct octaves octaves = durations_by_octave(&writer->breakdown->spreads.slots[number]);
	uint64_t most = 0;

	for (size_t i = octaves.first; i < octaves.end; i++)
		most = max(most, octaves.counts[i]);
	for (size_t i = octaves.first; i < octaves.end; i++) {
		reporter_begin_row(&writer->reporter, NULL);
		if (sheet->format != SHEET_TEXT || i == octaves.first)
			add_key_cells(writer, row, breakdown_slice(writer->breakdown, row));
		else
			for (size_t k = 0; k < writer->breakdown->keys->all.count; k++)
				sheet_add_text(sheet, bytes_of("", 0));
		sheet_add_weight(sheet, octave_start(i), unit);
		sheet_add_weight(sheet, octave_start(i + 1) - 1, unit);
		sheet_add_weight(sheet, octaves.counts[i], UNIT_SAMPLES);
		add_bar(writer, octaves.counts[i], most);
	}
}

static void put_histograms(struct table_writer *writer, const uint32_t *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_histogram(writer, rows[i]);
}

void report_put_histograms(struct buffer *out, const struct breakdown *breakdown,
			   const struct tally *tally, struct report_options *options)
{
	struct table_writer writer = { { out, tally, options }, breakdown };
	struct sheet *sheet = &writer.reporter.sheet;

	reporter_start(&writer.reporter, SHOW_NO_SUMS);
	add_key_columns(&writer);
	sheet_add_column(sheet, "from", "From", true);
	sheet_add_column(sheet, "to", "To", true);
	sheet_add_column(sheet, "count", "Count", true);
	sheet_add_column(sheet, NULL, "", false);
	put_tables(&writer, put_histograms);
}
