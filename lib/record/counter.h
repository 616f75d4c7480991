/* One event, opened through perf_event_open on each CPU for each thread of a target. */
#pragma once

#include <linux/perf_event.h>

#include "lib/base/error.h"
#include "lib/record/sysfs.h"

/* Whom to trace. Threads and processes that they start are traced too. */
struct target {
	bool is_system_wide;
	bool starts_at_exec; /* its one process is a command that is held */
	struct number_list pids;
};

struct counter_request {
	const char *name;
	struct perf_event_attr attr;
	const char *filter; /* for PERF_EVENT_IOC_SET_FILTER, or NULL */
	struct number_list cpus; /* those that its PMU has; empty for all */
	bool is_cpu_wide; /* whatever the target: what a BPF program writes to must be */
	bool may_exclude_kernel; /* if we lack the right to see it */
	bool has_aux;
};

struct counter_fd {
	int fd, cpu;
};

struct counter {
	struct perf_event_attr attr; /* as the kernel accepted it */
	bool has_aux, is_cpu_wide;
	VECTOR(struct counter_fd) fds;
	VECTOR(uint64_t) ids;
};

/* The system call itself: a descriptor, or -1 and errno. */
int perf_event_open(struct perf_event_attr *attr, int pid, int cpu);

/* Opens it disabled. CPUs that refuse for being offline are left out. Close it even on failure. */
MUST_CHECK struct error *counter_open(struct counter *counter,
				      const struct counter_request *request,
				      const struct target *target, const struct number_list *cpus);
void counter_close(struct counter *counter);

void counter_enable(const struct counter *counter, bool enable);

/* The first descriptor on a CPU, or -1. */
int counter_fd_on(const struct counter *counter, int cpu);

/* How many records found no room in a ring. Before Linux 6.0, always 0. */
uint64_t counter_lost(const struct counter *counter);
