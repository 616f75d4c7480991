/*
 * What a running probe sends: the plan by which BPF fills a payload, and the fields that read it.
 */
#pragma once

#include "lib/binary/kallsyms.h"
#include "lib/model/event.h"
#include "lib/probe/plan.h"
#include "lib/probe/probe.h"

/* `host` is the running kernel's. `kallsyms` starts zeroed, and is read if a global needs it. */
MUST_CHECK struct error *probe_plan(const struct probe *probe, const struct arch_probing *host,
				    struct kallsyms *kallsyms, struct plan *plan);

/* The type of the kernel's PMU for such a probe; negative if it has none. */
int64_t probe_pmu_type(const struct probe *probe);

/*
 * Makes an event that of a probe, whose samples are laid out as `output_attr` says. A value that
 * could not be read at a hit is missing from that sample.
 */
void probe_describe_event(const struct probe *probe, struct bytes output_attr, struct event *event);

/* Which of the probes sent a payload; SIZE_MAX if it is too short to say. */
size_t hit_probe_number(struct bytes payload);
