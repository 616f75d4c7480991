/* Events as perf's -e spells them. */
#pragma once

#include "lib/record/aux.h"

struct event_spec {
	char *name;
	struct perf_event_attr attr; /* what to count, where, and any period of its own */
	bool has_levels; /* it says which of user, kernel and hypervisor to count */
	bool is_member; /* of a group, whose leader is the last event before it that is no member */
	bool reads_group; /* as a leader, it alone samples, and reads the counts of all */
	char *format; /* of a tracepoint */
	char *filter;
	struct pmu pmu; /* zeroed unless it is from sysfs */
	struct number_list cpus;
	const struct aux_kind *aux; /* NULL unless it is a hardware trace */
};

/* Zeroed, it is empty. */
struct event_specs {
	VECTOR(struct event_spec) all;
};

void event_specs_deinit(struct event_specs *specs);

/* Appends the events and groups of a list. A glob gives every tracepoint that matches. */
MUST_CHECK struct error *event_specs_parse(struct event_specs *specs, const char *list);

/* "cycles" if this machine can sample them, else "cpu-clock". */
const char *event_default_name(void);

/* Appends a line for each event, PMU, term and sink: its kind, a tab, and its spelling. */
void event_list(struct buffer *out);
