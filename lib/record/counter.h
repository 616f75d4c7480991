/* One event, opened through perf_event_open on each CPU for each thread of a target. */
#pragma once

#include <linux/perf_event.h>

#include "lib/record/target.h"

struct counter_request {
	const char *name;
	struct perf_event_attr attr;
	const char *filter; /* for PERF_EVENT_IOC_SET_FILTER, or NULL */
	struct number_list cpus; /* those that its PMU has; empty for all */
	bool is_cpu_wide; /* whatever the target: what a BPF program writes to must be */
	bool is_sideband; /* it sees past the target's cgroup and CPUs */
	bool is_member; /* of a group, whose leader is the last event before it that is no member */
	bool may_exclude_kernel; /* if we lack the right to see it */
	bool has_aux;
	bool is_timeless; /* its samples keep their place in their ring */
};

struct counter_fd {
	int fd;
	int cpu, tid; /* -1 for any */
};

struct counter {
	struct perf_event_attr attr; /* as the kernel accepted it */
	bool has_aux, is_cpu_wide, is_member;
	VECTOR(struct counter_fd) fds;
	VECTOR(uint64_t) ids;
	struct number_list refused; /* descendants that we may not trace */
};

/* The system call itself, with no group or cgroup: a descriptor, or -1 and errno. */
int perf_event_open(struct perf_event_attr *attr, int pid, int cpu);

/*
 * Opens it disabled. CPUs that refuse for being offline are left out. `leader` is NULL unless it is
 * a member of a group. Close it even on failure.
 */
MUST_CHECK struct error *counter_open(struct counter *counter,
				      const struct counter_request *request,
				      const struct target *target, const struct number_list *cpus,
				      const struct counter *leader);
void counter_close(struct counter *counter);

void counter_enable(const struct counter *counter, bool enable);

/* How many records found no room in a ring. Before Linux 6.0, always 0. */
uint64_t counter_lost(const struct counter *counter);
