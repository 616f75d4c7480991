/* trace-report's work, from its input to its tables. */
#pragma once

#include "cmd/common/stage.h"
#include "formats/table/report.h"
#include "lib/profile/choice.h"

/* What the command line asks for. */
struct report_plan {
	struct sort_keys keys;
	bool has_default_keys;
	struct event_choice choice;
	struct weigher weigher;
	struct report_options table;

	enum breakdown_view view;
	const char *function; /* whose callers or callees, or that is annotated */
	bool annotates, shows_latency, shows_histograms, hides_scheduler;
	bool shows_header, shows_info;

	uint64_t interval; /* after which all starts afresh; 0 for never */
	bool clears_screen;
};

/* Reads all of the stage's input, and prints. */
void report_run(struct stage *stage, struct report_plan *plan);
