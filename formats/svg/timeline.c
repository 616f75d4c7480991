/*
 * The strip of weight over time. A thread that stalls in a loop uses as much CPU as before, so the
 * strip is stacked from bands, one for each of the functions that stand out.
 */
#include <inttypes.h>
#include <math.h>

#include "formats/svg/painter.h"

#define STRIP_HEIGHT 60 /* in pixels */
#define PEAK 1000 /* the same, in the strip's own units */
#define BANDS 7 /* the last has all other functions */

static const uint32_t colours[BANDS] = { 0xf2b45c, 0x3d7cc9, 0xc9432f, 0x5aa66b,
					 0x6b4c9a, 0x7fd0d8, 0xd9d4cc };

struct band {
	string_id name;
	double weights[SLICES_MAX];
};

static string_id leaf_name(const struct flame *flame, const struct slice_cell *cell)
{
	return flame->tree->nodes.rows[cell->key.node].key.name;
}

/* For each name, the sum of its squared self weights in the slices. The caller frees it. */
static double *score_names(const struct flame *flame)
{
	const struct slices *slices = flame->slices;
	double *scores = xcalloc(strings_count(&flame->tree->names) + 1, sizeof(*scores));
	TABLE(struct {
		struct name_key {
			uint32_t slice;
			string_id name;
		} key;
		double weight;
	}) sums = {};

	for (uint32_t i = 1; i <= slices->cells.count; i++) {
		const struct slice_cell *cell = &slices->cells.rows[i];
		struct name_key key = { (uint32_t)cell->key.slice, leaf_name(flame, cell) };
		uint32_t row = table_intern(&sums, &key);

		sums.rows[row].weight += (double)cell->weight;
	}
	for (uint32_t row = 1; row <= sums.count; row++)
		scores[sums.rows[row].key.name] += sums.rows[row].weight * sums.rows[row].weight;
	table_deinit(&sums);
	return scores;
}

/* Squares let a function that fills a few slices win over one with a little of each. */
static void choose_bands(const struct flame *flame, struct band *bands)
{
	AUTO_FREE double *scores = score_names(flame);

	for (struct band *band = bands; band < bands + BANDS - 1; band++) {
		for (string_id name = 1; name <= strings_count(&flame->tree->names); name++)
			if (scores[name] > scores[band->name])
				band->name = name;
		scores[band->name] = 0;
	}
}

/* Each band includes those before it. Returns the weight of the heaviest slice. */
static double fill_bands(const struct flame *flame, struct band *bands)
{
	const struct slices *slices = flame->slices;
	double peak = 1;

	for (uint32_t i = 1; i <= slices->cells.count; i++) {
		const struct slice_cell *cell = &slices->cells.rows[i];
		uint64_t slice = cell->key.slice - slices_first(slices);
		size_t band = 0;

		while (band < BANDS - 1 && bands[band].name != leaf_name(flame, cell))
			band++;
		for (; band < BANDS; band++)
			bands[band].weights[slice] += (double)cell->weight;
		peak = fmax(peak, bands[BANDS - 1].weights[slice]);
	}
	return peak;
}

static void put_strip(const struct painter *painter, const struct band *bands, double peak)
{
	const struct slices *slices = painter->flame->slices;
	struct buffer *out = painter->out;

	buffer_printf(out,
		      "<svg id=\"strip\" height=\"%d\" viewBox=\"0 0 %" PRIu32 " %d\" "
		      "preserveAspectRatio=\"none\" data-scale=\"%" PRIu64 " %llu %.0f\">"
		      "<g id=\"bands\">\n",
		      STRIP_HEIGHT, slices_count(slices), PEAK,
		      slices_first(slices) << slices->shift, BIT(slices->shift), peak);
	for (int band = BANDS - 1; band >= 0; band--) {
		if (!bands[band].name && band < BANDS - 1)
			continue;
		buffer_printf(out, "<path fill=\"#%06" PRIx32 "\" d=\"M0 %d", colours[band], PEAK);
		for (uint32_t slice = 0; slice < slices_count(slices); slice++)
			buffer_printf(out, "V%.0fh1",
				      PEAK - PEAK * bands[band].weights[slice] / peak);
		buffer_printf(out, "V%dz\"/>\n", PEAK);
	}
	buffer_put_string(out, "</g></svg>\n");
}

/* Up to ten round times, counted from the strip's left edge. */
static void put_axis(const struct painter *painter)
{
	const struct slices *slices = painter->flame->slices;
	double duration = ldexp(slices_count(slices), (int)slices->shift);
	double step = pow(10, fmax(0, floor(log10(duration)) - 1));

	step *= duration > 50 * step ? 10 : duration > 20 * step ? 5 : 2;
	for (int tick = 0; tick * step < 0.95 * duration; tick++) {
		double percent = 100 * tick * step / duration;

		buffer_printf(
			painter->out,
			"<rect x=\"%.2f%%\" y=\"%d\" width=\"1\" height=\"12\" fill=\"#999\"/>"
			"<text x=\"%.2f%%\" dx=\"3\" y=\"%d\">",
			percent, STRIP_HEIGHT, percent, STRIP_HEIGHT + 12);
		weight_put(painter->out, tick * step, tick ? UNIT_NANOSECONDS : UNIT_UNKNOWN);
		buffer_put_string(painter->out, "</text>\n");
	}
}

void svg_put_timeline(const struct painter *painter)
{
	AUTO_FREE struct band *bands = xcalloc(BANDS, sizeof(*bands));
	struct buffer *out = painter->out;
	double x = MARGIN;

	choose_bands(painter->flame, bands);
	buffer_printf(out, "<svg id=\"timeline\" x=\"%d\" y=\"%d\" width=\"%.0f\" height=\"%d\">\n",
		      MARGIN, HEADER, painter->span, STRIP_HEIGHT + ROW);
	put_strip(painter, bands, fill_bands(painter->flame, bands));
	put_axis(painter);
	buffer_put_string(out, "</svg>\n<g id=\"band-names\">");
	for (size_t band = 0; band < BANDS; band++)
		if (bands[band].name)
			x = svg_put_legend_entry(out, x, HEADER + STRIP_HEIGHT + 2 * ROW - 4,
						 colours[band],
						 painter_name(painter, bands[band].name));
	buffer_put_string(out, "</g>\n");
}
