/* What each of trace-print's formats offers. */
#pragma once

#include "lib/model/model.h"

struct printer {
	/* Appends whole lines, or nothing if the format does not show such a record. */
	void (*print)(struct printer *printer, const struct record *record, struct buffer *out);
	void (*destroy)(struct printer *printer);
};
