/* What trace-probe answers without privileges. Each appends text to `out`. */
#pragma once

#include "lib/probe/probe.h"

struct ask_options {
	const char *filter; /* a rule, or NULL */
	bool no_inlines, externs, ranges, no_demangle;
};

/* -D */
void ask_definitions(struct probes *probes, struct buffer *out);

/* -F */
MUST_CHECK struct error *ask_functions(struct image *image, const struct ask_options *options,
				       struct buffer *out);

/* -L */
MUST_CHECK struct error *ask_lines(struct image *image, const char *text, struct buffer *out);

/* -V */
MUST_CHECK struct error *ask_variables(struct image *image, const char *text,
				       const struct ask_options *options, struct buffer *out);

/* A line in which nothing from a binary or a source file can drive the terminal. Tabs stay. */
void put_line(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
