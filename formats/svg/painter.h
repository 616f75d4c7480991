/* What the parts of a flame graph's file share. Names are only ever the text of an element. */
#pragma once

#include "formats/svg/flame.h"

/* In pixels. page.js places labels by the same rules. */
#define MARGIN 10
#define HEADER 56
#define ROW 16
#define LETTER 6.65
#define TIMELINE_HEIGHT 100

#define NAME_SIZE_MAX 1000

struct painter {
	struct buffer *out;
	const struct flame *flame;
	const struct svg_options *options;
	double span, height;
	double whole, largest_change;
};

static inline struct bytes painter_name(const struct painter *painter, string_id name)
{
	return name ? strings_get(&painter->flame->tree->names, name) : bytes_of_string("all");
}

/* Text that has been through text_escape(): at most `room` characters, or fewer and two dots. */
void svg_put_text(struct buffer *out, struct bytes text, size_t room);

/* A swatch and a name on the line at `y`. Returns where the next entry goes. */
double svg_put_legend_entry(struct buffer *out, double x, double y, uint32_t colour,
			    struct bytes name);

/* The strip of weight over time: timeline.c. */
void svg_put_timeline(const struct painter *painter);

/* What the script needs to know beyond the boxes: stacks.c. */
void svg_put_stacks(const struct painter *painter);
