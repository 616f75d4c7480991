/* The tables of trace-report: one for each event. */
#pragma once

#include "formats/table/sheet.h"
#include "lib/profile/weigher.h"
#include "lib/report/annotation.h"
#include "lib/report/choose.h"

struct report_options {
	enum sheet_format format;
	uint64_t width; /* of a line of text; 0 for any */
	struct row_limits limits;
	struct weigher *weigher;
	bool lacks_counts; /* as folded text does */

	/* For a series of reports. */
	bool has_interval, wrote_csv_header;
	uint64_t interval_number;
};

/* The rows are in order already. If the breakdown keeps spreads, percentiles are shown. */
void report_put_breakdown(struct buffer *out, const struct breakdown *breakdown,
			  const struct tally *tally, struct report_options *options);
void report_put_histograms(struct buffer *out, const struct breakdown *breakdown,
			   const struct tally *tally, struct report_options *options);
void report_put_annotation(struct buffer *out, const struct annotation *annotation,
			   const struct tally *tally, struct report_options *options);
