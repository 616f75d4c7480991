/* A sample as a plugin sees it: perf's structures, with perf's values for what was not recorded. */
#pragma once

#include "filters/perf_dlfilter.h"
#include "lib/model/model.h"

/* Zeroed, it is ready. */
struct sample_view {
	struct perf_dlfilter_sample sample;
	struct buffer chain;
	VECTOR(uint64_t) branches; /* three words for each perf_branch_entry */
	MEMO(struct perf_event_attr *) attrs; /* by event */
};

void sample_view_deinit(struct sample_view *view);

/* Fills view->sample, which points into the view and the record. */
void sample_view_set(struct sample_view *view, const struct model *model,
		     const struct record *record);

/* It lasts as long as the view, and is zero past its recorded size. */
struct perf_event_attr *sample_view_attr(struct sample_view *view, const struct event *event);
