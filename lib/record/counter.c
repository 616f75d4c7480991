/* Opening events, and saying why the kernel would not. */
#include "lib/record/counter.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/file.h"

#define READ_SIZE_MAX KIB(16) /* the kernel allows no larger group */

/* What stays the same while one counter is opened. */
struct opening {
	struct counter *counter;
	const struct counter_request *request;
	const struct target *target;
};

static int open_event(struct perf_event_attr *attr, int pid, int cpu, int group,
		      unsigned long flags)
{
	attr->size = sizeof(*attr);
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group,
			    flags | PERF_FLAG_FD_CLOEXEC);
}

int perf_event_open(struct perf_event_attr *attr, int pid, int cpu)
{
	return open_event(attr, pid, cpu, -1, 0);
}

static int64_t kernel_setting(const char *name)
{
	return sysfs_number(0, "/proc/sys/kernel/%s", name);
}

static struct error *explain_denial(const struct perf_event_attr *attr, int pid)
{
	int64_t level = kernel_setting("perf_event_paranoid");
	int needed = pid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;

	if (attr->type == PERF_TYPE_TRACEPOINT && (level <= needed || pid < 0))
		needed = -1;
	if (level > needed)
		return error_new("not permitted: it needs CAP_PERFMON, or "
				 "kernel.perf_event_paranoid at most %d (it is %" PRId64 ")",
				 needed, level);
	return error_new("not permitted: another user's process needs CAP_PERFMON or "
			 "CAP_SYS_PTRACE, and a container's seccomp profile must allow "
			 "perf_event_open");
}

static struct error *explain(int failure, const struct perf_event_attr *attr, int pid)
{
	int64_t rate = kernel_setting("perf_event_max_sample_rate");

	if (failure == EACCES || failure == EPERM)
		return explain_denial(attr, pid);
	if (failure == EINVAL && attr->freq && attr->sample_freq > (uint64_t)rate)
		return error_new("%llu Hz is above kernel.perf_event_max_sample_rate (%" PRId64 ")",
				 (unsigned long long)attr->sample_freq, rate);
	if ((failure == EINVAL || failure == EOPNOTSUPP) && attr->branch_sample_type)
		return error_new("its PMU records no branch stacks, or none of that kind");
	switch (failure) {
	case ENOENT:
	case ENODEV: return error_new("this machine has no PMU that counts it; try cpu-clock");
	case EINVAL:
	case EOPNOTSUPP: return error_new("its PMU cannot sample it, or not with these settings");
	case EMFILE: return error_new("too many descriptors: raise ulimit -n");
	case ENOSYS: return error_new("the kernel lacks CONFIG_PERF_EVENTS");
	default: return error_new("%s", strerror(failure));
	}
}

static bool names_its_pmu(const struct perf_event_attr *attr)
{
	return (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) &&
	       attr->config >> PERF_PMU_TYPE_SHIFT;
}

/* Gives up something that a recording can do without. False if nothing is left. */
static bool ask_for_less(struct perf_event_attr *attr, bool may_exclude_kernel, int cpu,
			 int failure)
{
	if (failure == EACCES && may_exclude_kernel && !attr->exclude_kernel)
		attr->exclude_kernel = attr->exclude_callchain_kernel = attr->exclude_hv = true;
	/* Arm's PMUs take their number only from Linux 6.6 on. The CPU says as much. */
	else if (failure == ENOENT && names_its_pmu(attr) && cpu >= 0)
		attr->config &= PERF_HW_EVENT_MASK;
	else if (failure == EINVAL && attr->inherit && attr->sample_type & PERF_SAMPLE_READ)
		attr->inherit = false; /* Linux 6.12 */
	else if (failure == EINVAL && attr->read_format & PERF_FORMAT_LOST) /* Linux 6.0 */
		attr->read_format &= ~(uint64_t)PERF_FORMAT_LOST;
	else if (failure == EINVAL && attr->build_id) /* Linux 5.12 */
		attr->build_id = false;
	else
		return false;
	return true;
}

/* `place` has the leader's descriptor, or -1. The result is 0, or the errno of the refusal. */
static int try_to_open(const struct opening *opening, struct counter_fd place)
{
	struct counter *counter = opening->counter;
	bool in_cgroup = opening->target->has_cgroup && !opening->request->is_sideband;
	int pid = in_cgroup ? opening->target->cgroup_fd : place.tid, fd;

	while ((fd = open_event(&counter->attr, pid, place.cpu, place.fd,
				in_cgroup ? PERF_FLAG_PID_CGROUP : 0)) < 0)
		if (counter->fds.count ||
		    !ask_for_less(&counter->attr, opening->request->may_exclude_kernel, place.cpu,
				  errno))
			return errno;
	vector_push(&counter->fds, (struct counter_fd){ fd, place.cpu, place.tid });
	return 0;
}

/* The kernel says ENOENT for this as it does for an event that no PMU has. */
static bool cgroup_takes_no_events(const struct target *target, int cpu)
{
	struct perf_event_attr idle = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.exclude_kernel = true };
	AUTO_CLOSE int fd = open_event(&idle, target->cgroup_fd, cpu, -1, PERF_FLAG_PID_CGROUP);

	return fd < 0 && errno == ENOENT;
}

/* `descendant` is the thread's process if the user did not name it, and else 0. */
static struct error *open_one(const struct opening *opening, struct counter_fd place,
			      int descendant)
{
	struct counter *counter = opening->counter;
	const char *filter = opening->request->filter;
	int failure = try_to_open(opening, place);
	uint64_t id;

	if (failure == ESRCH ||
	    (failure == ENODEV &&
	     !sysfs_number(1, "/sys/devices/system/cpu/cpu%d/online", place.cpu)))
		return NULL;
	if (failure == EACCES && descendant) {
		if (!number_list_has(&counter->refused, descendant))
			vector_push(&counter->refused, descendant);
		return NULL;
	}
	if (failure == ENOENT && opening->target->has_cgroup &&
	    cgroup_takes_no_events(opening->target, place.cpu))
		return error_new(
			"the cgroup lacks the perf_event controller: use the hierarchy that has "
			"it, or enable any controller in the root's cgroup.subtree_control");
	if (failure == EINVAL && counter->is_member)
		return error_new(
			"it cannot be in that group: its PMU is another, or has no counter left");
	if (failure)
		return explain(failure, &counter->attr, place.tid);

	int fd = vector_last(&counter->fds).fd;

	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return error_errno("cannot get its ID");
	vector_push(&counter->ids, id);
	if (filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter))
		return error_errno("the kernel refuses the filter '%s'", filter);
	return NULL;
}

static struct error *open_on_cpus(const struct opening *opening, const struct number_list *cpus,
				  int tid, int descendant)
{
	vector_for_each(cpu, cpus)
		TRY(open_one(opening, (struct counter_fd){ -1, *cpu, tid }, descendant));
	return NULL;
}

/* Each counter lists the threads afresh. One that is newer than a counter has inherited it. */
static struct error *open_on_threads(const struct opening *opening, const struct number_list *cpus)
{
	const struct target *target = opening->target;

	if (target->starts_at_exec)
		return open_on_cpus(opening, cpus, target->pids.items[0], 0);

	AUTO_NUMBERS struct number_list pids = target_processes(target);

	for (size_t i = 0; i < pids.count; i++) {
		AUTO_NUMBERS struct number_list tids = folder_numbers("/proc/%d/task",
								      pids.items[i]);

		vector_for_each(tid, &tids)
			TRY(open_on_cpus(opening, cpus, *tid,
					 i < target->pids.count ? 0 : pids.items[i]));
	}
	return NULL;
}

static struct number_list choose_cpus(const struct opening *opening, const struct number_list *all)
{
	const struct counter_request *request = opening->request;
	struct number_list cpus = {};

	if (opening->target->is_per_thread) {
		vector_push(&cpus, -1);
		return cpus;
	}
	vector_for_each(cpu, all)
		if ((!request->cpus.count || number_list_has(&request->cpus, *cpu)) &&
		    (request->is_sideband || target_has_cpu(opening->target, *cpu)))
			vector_push(&cpus, *cpu);
	return cpus;
}

/* A member goes wherever its leader is, and counts whenever that does. */
static struct error *open_member(const struct opening *opening, const struct counter *leader)
{
	struct perf_event_attr *attr = &opening->counter->attr;

	attr->inherit = leader->attr.inherit;
	attr->read_format = leader->attr.read_format;
	vector_for_each(each, &leader->fds)
		TRY(open_one(opening, *each, 0));
	return NULL;
}

struct error *counter_open(struct counter *counter, const struct counter_request *request,
			   const struct target *target, const struct number_list *all_cpus,
			   const struct counter *leader)
{
	bool is_cpu_wide = request->is_cpu_wide || target->is_system_wide;
	const struct opening opening = { counter, request, target };
	AUTO_NUMBERS struct number_list cpus = choose_cpus(&opening, all_cpus);

	*counter = (struct counter){ request->attr, request->has_aux, is_cpu_wide,
				     request->is_member };
	/* Recent kernels take a chain without this for a request to see them. */
	counter->attr.exclude_callchain_kernel |= counter->attr.exclude_kernel;
	if (leader)
		return open_member(&opening, leader);
	counter->attr.disabled = true;
	counter->attr.inherit = !is_cpu_wide && !target->is_per_thread;
	counter->attr.enable_on_exec = !is_cpu_wide && target->starts_at_exec;
	counter->attr.read_format |= PERF_FORMAT_LOST;
	TRY(is_cpu_wide ? open_on_cpus(&opening, &cpus, -1, 0) : open_on_threads(&opening, &cpus));
	return counter->fds.count || !cpus.count ? NULL : error_new("the process has ended");
}

void counter_close(struct counter *counter)
{
	vector_for_each(each, &counter->fds)
		close(each->fd);
	vector_deinit(&counter->fds);
	vector_deinit(&counter->ids);
	number_list_deinit(&counter->refused);
}

void counter_enable(const struct counter *counter, bool enable)
{
	vector_for_each(each, &counter->fds)
		ioctl(each->fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t counter_lost(const struct counter *counter)
{
	uint64_t format = counter->attr.read_format;
	uint64_t words[READ_SIZE_MAX / sizeof(uint64_t)], lost = 0;
	/* The words are: a group's size, and then the first event's count, ID and losses. */
	size_t index = !!(format & PERF_FORMAT_GROUP) + 1 + !!(format & PERF_FORMAT_ID);

	if (!(format & PERF_FORMAT_LOST) || (format & PERF_FORMAT_GROUP && counter->is_member))
		return 0;
	vector_for_each(each, &counter->fds)
		if (read(each->fd, words, sizeof(words)) > (ssize_t)(index * sizeof(*words)))
			lost += words[index];
	return lost;
}
