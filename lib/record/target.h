/* Whom a recording is of. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/notice.h"
#include "lib/record/sysfs.h"

/* Threads and processes that they start are traced too, unless it is per thread. */
struct target {
	bool is_system_wide; /* which a cgroup or `cpus` may narrow */
	bool starts_at_exec; /* its one process is a command that is held */
	bool has_descendants; /* those that the processes had started before */
	bool is_per_thread; /* each thread has a ring, in place of each CPU */
	bool has_cgroup;
	int cgroup_fd;
	struct number_list pids;
	struct number_list cpus; /* empty for all */
};

void target_deinit(struct target *target);

/*
 * Takes those of `pids` that run, and appends a process_open() of each to `pidfds`. A list that
 * pgrep has made is out of date at once, so one that has ended is a warning, unless all have.
 */
MUST_CHECK struct error *target_set_processes(struct target *target, const struct number_list *pids,
					      struct number_list *pidfds, struct notices *notices);

MUST_CHECK struct error *target_set_cpus(struct target *target, const struct number_list *cpus);

/* `name` is a folder, or a path as /proc/PID/cgroup has it. Those below it are included. */
MUST_CHECK struct error *target_set_cgroup(struct target *target, const char *name);

/* A service that starts again gets a new cgroup of the same name, which our events are not in. */
bool target_cgroup_is_gone(const struct target *target);

/* Its processes at this moment: `pids`, and then any descendants that it has. */
struct number_list target_processes(const struct target *target);

static inline bool target_has_cpu(const struct target *target, int cpu)
{
	return !target->cpus.count || number_list_has(&target->cpus, cpu);
}
