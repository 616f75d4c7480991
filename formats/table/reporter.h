/* What all of trace-report's tables have in common: a title for each event, and the sums. */
#pragma once

#include "formats/table/report.h"

/* Set the first three, and call reporter_start(). */
struct reporter {
	struct buffer *out;
	const struct tally *tally;
	struct report_options *options;
	struct sheet sheet;
	const struct tally_event *event; /* of the open table, or NULL */
};

/* Which of the sums text shows. CSV and JSON have them all. */
enum shown_sums { SHOW_NO_SUMS, SHOW_SELF_AND_TOTAL, SHOW_TREE, SHOW_TOTAL };

/* Adds the first columns. With SHOW_NO_SUMS that is only the event's, in any format. */
void reporter_start(struct reporter *reporter, enum shown_sums shown);
void reporter_finish(struct reporter *reporter);

/* Ends the open table. In text, the next has a title: "# SUBJECT of FUNCTION in EVENT: ...". */
void reporter_begin_table(struct reporter *reporter, uint32_t event, const char *subject,
			  const char *function);

/* Adds the first cells of a row. `sums` is NULL with SHOW_NO_SUMS. */
void reporter_begin_row(struct reporter *reporter, const struct sums *sums);

enum weight_unit reporter_unit(const struct reporter *reporter);
