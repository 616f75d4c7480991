/* A flame graph as one SVG file: its heading, its boxes and its legend. */
#include "formats/svg/flame.h"

#include <inttypes.h>
#include <math.h>

#include "formats/svg/painter.h"
#include "lib/base/text.h"

/* In pixels. */
#define DEFAULT_WIDTH 1200
#define FOOTER 30

static const uint8_t script[] = {
#include "formats/svg/weights.js.inc"
	'\n',
#include "formats/svg/page.js.inc"
	'\n',
#include "formats/svg/controls.js.inc"
};

static const uint8_t style[] = {
#include "formats/svg/flame.css.inc"
};

/* A name picks a colour between the two. */
static const struct {
	const char *name;
	uint32_t from, to;
} kinds[CODE_KIND_COUNT] = {
	[CODE_OTHER] = { "other", 0xd9d4cc, 0xc4beb4 },
	[CODE_USER] = { "user", 0xf4845a, 0xfcc95c },
	[CODE_KERNEL] = { "kernel", 0x86aef0, 0xb4cdf6 },
	[CODE_JIT] = { "jit", 0x74c672, 0xb5e08a },
	[CODE_INLINED] = { "inlined", 0xfbdcb0, 0xfdeec4 },
	[CODE_PYTHON] = { "python", 0x5fc9c0, 0xa5e3d8 },
};

#define COLOUR_SAME 0xeeeeee
#define COLOUR_GREW 0xf0524a
#define COLOUR_SHRANK 0x4f8ef0

static void put_untrusted(struct buffer *out, const char *text)
{
	AUTO_BUFFER struct buffer escaped = {};

	text_escape(&escaped, bytes_of_string(text), NULL);
	svg_put_text(out, buffer_view(&escaped), NAME_SIZE_MAX);
}

static uint32_t blend(uint32_t from, uint32_t to, double share)
{
	uint32_t colour = 0;

	for (int shift = 0; shift < 24; shift += 8)
		colour |= (uint32_t)lround((from >> shift & 0xff) * (1 - share) +
					   (to >> shift & 0xff) * share)
			  << shift;
	return colour;
}

static double change_of(const struct flame_box *box)
{
	return (double)box->weight - (double)box->base;
}

/* Folded text does not say what its frames are, so they pass for user code. */
static enum code_kind kind_of(const struct painter *painter, const struct flame_box *box)
{
	bool is_function = box->name && !painter->options->event &&
			   !bytes_equal(painter_name(painter, box->name),
					bytes_of_string(CALLTREE_TRUNCATED));

	return !box->origin.kind && is_function ? CODE_USER : box->origin.kind;
}

static uint32_t colour_of(const struct painter *painter, const struct flame_box *box)
{
	struct bytes name = painter_name(painter, box->name);
	enum code_kind kind = kind_of(painter, box);
	double change = change_of(box);
	uint8_t shade = 0;

	if (painter->flame->compares)
		return blend(COLOUR_SAME, change > 0 ? COLOUR_GREW : COLOUR_SHRANK,
			     sqrt(fmin(1, fabs(change) / painter->largest_change)));
	for (size_t at = 0; at < name.size; at++)
		shade = (uint8_t)((shade + name.data[at]) * 167);
	return blend(kinds[kind].from, kinds[kind].to, shade / 255.0);
}

static void put_weight(const struct painter *painter, double weight)
{
	const struct calltree *tree = painter->flame->tree;

	if (tree->decimals)
		buffer_printf(painter->out, "%.*f", (int)tree->decimals,
			      weight / calltree_scale(tree));
	else
		weight_put(painter->out, weight, painter->options->unit);
	if (painter->options->unit == UNIT_SAMPLES)
		buffer_put_string(painter->out, " samples");
}

static void put_tooltip(const struct painter *painter, const struct flame_box *box)
{
	struct buffer *out = painter->out;
	const struct calltree_origin *origin = &box->origin;

	buffer_put_string(out, "<title>");
	svg_put_text(out, painter_name(painter, box->name), NAME_SIZE_MAX);
	buffer_put_string(out, " (");
	put_weight(painter, (double)box->weight);
	buffer_put_string(out, ", ");
	weight_put_fixed(out, weight_percent((double)box->weight, painter->whole), 2);
	buffer_put_string(out, "%)");
	if (origin->file) {
		buffer_put_byte(out, '\n');
		svg_put_text(out, painter_name(painter, origin->file), NAME_SIZE_MAX);
	}
	if (origin->first_line)
		buffer_printf(out, ":%" PRIu32, origin->first_line);
	if (origin->last_line > origin->first_line)
		buffer_printf(out, "-%" PRIu32, origin->last_line);
	if (origin->kind > CODE_USER)
		buffer_printf(out, "\n%s", kinds[origin->kind].name);
	if (painter->flame->compares && !box->base) {
		buffer_put_string(out, "\n+");
		put_weight(painter, change_of(box));
		buffer_put_string(out, ", new");
	} else if (painter->flame->compares) {
		buffer_put_string(out, change_of(box) < 0 ? "\n" : "\n+");
		put_weight(painter, change_of(box));
		buffer_printf(out, ", %+.1f%% from ",
			      weight_percent(change_of(box), (double)box->base));
		put_weight(painter, (double)box->base);
	}
	buffer_put_string(out, "</title>");
}

static void put_length(struct buffer *out, const char *before, double pixels, unsigned int decimals)
{
	buffer_put_string(out, before);
	weight_put_fixed(out, pixels, decimals);
}

static void put_box(const struct painter *painter, const struct flame_box *box)
{
	struct buffer *out = painter->out;
	double scale = painter->span / fmax(painter->whole, 1);
	double left = MARGIN + (double)box->start * scale;
	double width = box->name ? (double)box->weight * scale : painter->span;
	double top = painter->height - FOOTER - (box->depth + 1.0) * ROW;
	double room = floor((width - 4) / LETTER);

	buffer_printf(out, "<g class=\"%s\" data-weight=\"%" PRIu64,
		      kinds[kind_of(painter, box)].name, box->weight);
	if (box->self)
		buffer_printf(out, " %" PRIu64, box->self);
	buffer_put_string(out, "\">");
	put_tooltip(painter, box);
	put_length(out, "<rect x=\"", left, 2);
	put_length(out, "\" y=\"", top, 0);
	put_length(out, "\" width=\"", width, 2);
	buffer_printf(out, "\" height=\"%d\" fill=\"#%06" PRIx32 "\"/>", ROW - 1,
		      colour_of(painter, box));
	if (room >= 3) {
		buffer_printf(out, "<text x=\"%.2f\" y=\"%.0f\">", left + 3, top + 11);
		svg_put_text(out, painter_name(painter, box->name), (size_t)room);
		buffer_put_string(out, "</text>");
	}
	buffer_put_string(out, "</g>\n");
}

static void put_count(struct buffer *out, const char *before, uint64_t count, const char *noun,
		      const char *after)
{
	buffer_put_string(out, before);
	weight_put(out, (double)count, UNIT_SAMPLES);
	buffer_printf(out, " %s%s%s", noun, count == 1 ? "" : "s", after);
}

static void put_summary(const struct painter *painter)
{
	const struct svg_options *options = painter->options;
	const struct flame *flame = painter->flame;
	struct buffer *out = painter->out;
	double cut = weight_percent((double)flame->cut, painter->whole);

	buffer_printf(out, "<text id=\"summary\" x=\"%d\" y=\"42\">", MARGIN);
	put_untrusted(out, options->event ? options->event : "weight");
	buffer_put_string(out, ": ");
	put_weight(painter, painter->whole);
	if (options->samples && options->unit != UNIT_SAMPLES)
		put_count(out, " in ", options->samples, "sample", "");
	if (options->samples)
		put_count(out, "; ", options->cut_samples, "stack", " cut");
	if (flame->cut)
		buffer_printf(out, options->samples ? " (%.1f%%)" : "; %.1f%% in cut stacks", cut);
	if (options->samples || options->lost_events)
		put_count(out, "; ", options->lost_events, "event", " lost");
	if (flame->compares) {
		buffer_put_string(out, "; base: ");
		put_weight(painter, (double)flame->boxes.items[0].base);
		buffer_printf(out, ", %.1f%% of it in stacks that are gone",
			      weight_percent((double)flame->gone,
					     (double)flame->boxes.items[0].base));
	}
	buffer_put_string(out, "</text>\n");
}

static double put_legend_entry(const struct painter *painter, double left, uint32_t colour,
			       const char *name)
{
	return svg_put_legend_entry(painter->out, left, painter->height - 10, colour,
				    bytes_of_string(name));
}

static bool shows_kind(const struct painter *painter, enum code_kind kind)
{
	vector_for_each(box, &painter->flame->boxes)
		if (kind_of(painter, box) == kind)
			return true;
	return false;
}

static void put_legend(const struct painter *painter)
{
	double left = MARGIN;

	buffer_put_string(painter->out, "<g id=\"legend\">");
	if (painter->flame->compares) {
		left = put_legend_entry(painter, left, COLOUR_GREW, "grew");
		left = put_legend_entry(painter, left, COLOUR_SHRANK, "shrank");
	} else {
		for (enum code_kind kind = CODE_USER; kind < CODE_KIND_COUNT; kind++)
			if (shows_kind(painter, kind))
				left = put_legend_entry(
					painter, left, blend(kinds[kind].from, kinds[kind].to, 0.5),
					kinds[kind].name);
	}
	if (painter->flame->omits)
		buffer_printf(
			painter->out,
			"<text x=\"%.0f\" y=\"%.0f\">The narrowest boxes are left out.</text>",
			left, painter->height - 10);
	buffer_put_string(painter->out, "</g>\n");
}

static void put_head(const struct painter *painter)
{
	struct buffer *out = painter->out;
	double width = painter->span + 2 * MARGIN;

	buffer_printf(out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
		      "viewBox=\"0 0 %.0f %.0f\">\n<style>\n%.*s</style>\n"
		      "<rect width=\"100%%\" height=\"100%%\" fill=\"#fffefb\"/>\n"
		      "<text id=\"title\" x=\"%d\" y=\"24\">",
		      width, painter->height, width, painter->height, (int)sizeof(style), style,
		      MARGIN);
	put_untrusted(out, painter->options->title);
	buffer_put_string(out, "</text>\n");
	put_summary(painter);
}

static void put_boxes(const struct painter *painter)
{
	enum weight_unit unit = painter->options->unit;
	struct buffer *out = painter->out;

	buffer_printf(out, "<g id=\"boxes\" data-layout=\"%d %.2f %d %u\" data-unit=\"%s\"", MARGIN,
		      LETTER, ROW, painter->flame->tree->decimals,
		      unit == UNIT_NANOSECONDS ? "ns" :
		      unit == UNIT_SAMPLES     ? "samples" :
						 "");
	if (painter->options->width)
		buffer_printf(out, " data-fixed-span=\"%.0f\"", painter->span);
	buffer_put_string(out, painter->flame->reverse ? " data-reversed=\"\">\n" : ">\n");
	vector_for_each(box, &painter->flame->boxes)
		put_box(painter, box);
	buffer_put_string(out, "</g>\n");
}

void svg_put_flame(struct buffer *out, const struct flame *flame, const struct svg_options *options)
{
	struct painter painter = {
		.out = out,
		.flame = flame,
		.options = options,
		.span = (double)(options->width ? options->width : DEFAULT_WIDTH) - 2 * MARGIN,
		.height = HEADER + (flame->slices ? TIMELINE_HEIGHT : 0) +
			  (flame->depth + 1.0) * ROW + FOOTER,
		.whole = (double)flame->boxes.items[0].weight,
		.largest_change = 1,
	};

	vector_for_each(box, &flame->boxes)
		if (box->name)
			painter.largest_change = fmax(painter.largest_change, fabs(change_of(box)));
	put_head(&painter);
	if (flame->slices)
		svg_put_timeline(&painter);
	put_legend(&painter);
	put_boxes(&painter);
	svg_put_stacks(&painter);
	buffer_printf(out, "<script><![CDATA[\n\"use strict\";\n{\n%.*s}\n]]></script>\n</svg>\n",
		      (int)sizeof(script), script);
}
