/* Kinds of event whose samples perf reads or prints in a way of their own. */
#pragma once

#include <linux/perf_event.h>

#include "lib/model/event.h"

/* A sample for every branch, as hardware traces give them. */
static inline bool event_traces_branches(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE &&
	       attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS && attr->period == 1 &&
	       !(attr->flags & EVENT_FREQ);
}

/* Whether sample.addr is worth a name: a branch's target, or the address of a page fault. */
static inline bool event_addr_is_place(const struct event_attr *attr)
{
	return event_traces_branches(attr) || (attr->type == PERF_TYPE_SOFTWARE &&
					       (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ));
}

static inline bool event_is_bpf_output(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT;
}

/* Of perf record --off-cpu. */
static inline bool event_is_off_cpu(const struct event *event)
{
	return event_is_bpf_output(&event->attr) &&
	       bytes_start_with(bytes_of_string(event->name), "offcpu-time");
}
