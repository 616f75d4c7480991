/* Events as perf's -e spells them. */
#pragma once

#include "lib/record/aux.h"

struct event_spec {
	char *name;
	struct perf_event_attr attr; /* what to count, where, and any period of its own */
	bool has_levels; /* it says which of user, kernel and hypervisor to count */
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

/* Appends the events of a list with commas. A glob gives every tracepoint that matches. */
MUST_CHECK struct error *event_specs_parse(struct event_specs *specs, const char *list);

/* "cycles" if this machine can sample them, else "cpu-clock". */
const char *event_default_name(void);

/* Appends a line for each event, PMU, term and sink: its kind, a tab, and its spelling. */
void event_list(struct buffer *out);

struct sampling {
	uint64_t frequency, period; /* 0 unless they were asked for */
	enum { CALLS_NONE, CALLS_FRAME_POINTER, CALLS_DWARF } calls;
	uint32_t dump_size;
};

/* Has an attr ask for the stacks that `sampling` wants. */
MUST_CHECK struct error *sampling_add_stacks(const struct sampling *sampling,
					     struct perf_event_attr *attr);

/* The request points into the spec. */
MUST_CHECK struct error *event_spec_request(const struct event_spec *spec,
					    const struct sampling *sampling,
					    struct counter_request *request);
