/* Which rows of a breakdown are shown. */
#pragma once

#include "lib/report/breakdown.h"

struct row_limits {
	bool by_total; /* what counts is a row's total weight, and not its self */
	uint64_t top; /* rows for each event, slice of time or parent in a tree; 0 for all */
	double least_percent;
};

/* Takes the others out of breakdown.order. */
void breakdown_choose(struct breakdown *breakdown, const struct tally *tally,
		      const struct row_limits *limits);
