/* A PMU as sysfs describes it: its terms and named events. $SYSFS_PATH stands in for /sys. */
#pragma once

#include "lib/record/counter.h"

struct pmu {
	char *name, *folder;
	uint32_t type;
};

/* The folder that has one for each PMU, for free(). */
char *pmu_root(void);

/* False if there is none of that name. Deinitialize it either way. */
bool pmu_find(struct pmu *pmu, const char *name);
void pmu_deinit(struct pmu *pmu);
#define AUTO_PMU CLEANUP(pmu_deinit)

bool pmu_has(const struct pmu *pmu, const char *subfolder, const char *name);

/* The CPUs on which its events are opened; none if it does not say. */
struct number_list pmu_cpus(const struct pmu *pmu);

/* Where a term's value goes, from its format such as "config1:0-7,16". */
struct pmu_format {
	unsigned int word; /* config, config1 or config2 */
	uint64_t bits;
};

bool pmu_format_parse(const char *text, struct pmu_format *format);

/* 0 if it has no such term. */
uint64_t pmu_term_bits(const struct pmu *pmu, const char *term);

MUST_CHECK struct error *pmu_set(const struct pmu *pmu, struct perf_event_attr *attr,
				 const char *term, uint64_t value);

/* Applies one of TERM, TERM=NUMBER, an event's name, or @SINK. */
MUST_CHECK struct error *pmu_apply(const struct pmu *pmu, struct perf_event_attr *attr,
				   const char *text);

/* An error that says `what` has no such name, and offers the nearest or else all that it has. */
MUST_CHECK struct error *pmu_error_unknown(const char *what, const char *name,
					   const struct folder *known);
