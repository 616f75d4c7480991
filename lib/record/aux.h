/* What it takes to record each kind of hardware trace, and to tell its decoder how. */
#pragma once

#include "lib/record/pmu.h"

struct address_filters;

struct aux_setup {
	const struct pmu *pmu;
	const struct perf_event_attr *attr;
	const char *filter; /* or NULL */
	const struct number_list *cpus; /* that are traced */
	const struct perf_event_mmap_page *control; /* of a ring, for its clock */
	bool is_system_wide, is_per_thread, takes_snapshots;
};

struct aux_kind {
	const char *pmu_prefix;
	uint32_t number; /* as AUXTRACE_INFO has it */
	void (*set_defaults)(const struct pmu *pmu, struct perf_event_attr *attr);
	void (*put_info)(const struct aux_setup *setup, struct buffer *out);
	/* Refuses the address filters that its driver would. NULL if it takes none. */
	struct error *(*check_filters)(const struct address_filters *filters);
	bool snapshots_overlap; /* its decoders join snapshots by the bytes that they share */
};

/* NULL for a PMU that writes no trace, or one that we do not know. */
const struct aux_kind *aux_kind_of(const char *pmu);

uint64_t aux_default_period(const struct aux_kind *kind, const struct pmu *pmu);

/* Appends the body of perf's AUXTRACE_INFO record. */
void aux_put_info(const struct aux_kind *kind, const struct aux_setup *setup, struct buffer *out);

/* Appends the body of perf's TIME_CONV record. False if the kernel offers no conversion. */
bool aux_put_time_conv(const struct perf_event_mmap_page *control, struct buffer *out);

/* The processor's time-stamp counter, which that conversion takes. 0 if we know of none. */
uint64_t aux_read_counter(void);
