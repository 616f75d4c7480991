/* The table of trace-diff. */
#pragma once

#include "formats/table/sheet.h"
#include "lib/profile/comparison.h"

#define DIFF_TOTAL "[total]"

struct diff_options {
	enum sheet_format format;
	bool all; /* functions within their bound too */
	enum weight_unit unit;
};

void diff_put(struct buffer *out, const struct comparison *comparison,
	      const struct diff_options *options);
