/* The tables of trace-report: one for each event. */
#pragma once

#include "formats/table/sheet.h"
#include "lib/profile/weigher.h"
#include "lib/report/annotation.h"
#include "lib/report/breakdown.h"

struct report_options {
	enum sheet_format format;
	uint64_t top; /* rows for each event; 0 for all */
	double least_percent;
	bool by_total;
	struct weigher *weigher;
};

/* The rows are in order already. */
void report_put_breakdown(struct buffer *out, const struct breakdown *breakdown,
			  const struct tally *tally, const struct report_options *options);
void report_put_annotation(struct buffer *out, const struct annotation *annotation,
			   const struct tally *tally, const struct report_options *options);
