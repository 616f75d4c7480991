/* A flame graph as one SVG file. It is whole without its script, which adds zoom and search. */
#pragma once

#include "lib/profile/flame.h"

#define SVG_WIDTH_MIN 600

struct svg_options {
	const char *title;
	uint64_t width; /* in pixels; 0 lets a browser fit the graph to its window */
	const char *event; /* NULL if it is not known */
	enum weight_unit unit;
	uint64_t samples, cut_samples; /* 0 if they are not known */
	uint64_t lost_events;
};

void svg_put_flame(struct buffer *out, const struct flame *flame,
		   const struct svg_options *options);
