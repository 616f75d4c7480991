/* Opening events, and saying why the kernel would not. */
#include "lib/record/counter.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int perf_event_open(struct perf_event_attr *attr, int pid, int cpu)
{
	attr->size = sizeof(*attr);
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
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

/* Gives up something that a recording can do without. False if nothing is left. */
static bool ask_for_less(struct perf_event_attr *attr, bool may_exclude_kernel, int failure)
{
	if (failure == EACCES && may_exclude_kernel && !attr->exclude_kernel)
		attr->exclude_kernel = attr->exclude_callchain_kernel = attr->exclude_hv = true;
	else if (failure == EINVAL && attr->read_format) /* Linux 6.0 */
		attr->read_format = 0;
	else if (failure == EINVAL && attr->build_id) /* Linux 5.12 */
		attr->build_id = false;
	else
		return false;
	return true;
}

static struct error *open_one(struct counter *counter, const struct counter_request *request,
			      int tid, int cpu)
{
	struct perf_event_attr attr = counter->attr;
	uint64_t id;
	int fd;

	while ((fd = perf_event_open(&attr, tid, cpu)) < 0) {
		int failure = errno;

		if (failure == ESRCH ||
		    (failure == ENODEV &&
		     !sysfs_number(1, "/sys/devices/system/cpu/cpu%d/online", cpu)))
			return NULL;
		if (counter->fds.count ||
		    !ask_for_less(&attr, request->may_exclude_kernel, failure))
			return explain(failure, &attr, tid);
	}
	counter->attr = attr;
	vector_push(&counter->fds, (struct counter_fd){ fd, cpu });
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return error_errno("cannot get its ID");
	vector_push(&counter->ids, id);
	if (request->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, request->filter))
		return error_errno("the kernel refuses the filter '%s'", request->filter);
	return NULL;
}

static struct number_list threads_of(const struct target *target, bool is_cpu_wide)
{
	struct number_list threads = {};

	if (is_cpu_wide || target->starts_at_exec) {
		vector_push(&threads, is_cpu_wide ? -1 : target->pids.items[0]);
		return threads;
	}
	vector_for_each(pid, &target->pids) {
		AUTO_NUMBERS struct number_list tids = folder_numbers("/proc/%d/task", *pid);

		vector_for_each(tid, &tids)
			if (!number_list_has(&threads, *tid))
				vector_push(&threads, *tid);
	}
	return threads;
}

struct error *counter_open(struct counter *counter, const struct counter_request *request,
			   const struct target *target, const struct number_list *cpus)
{
	bool is_cpu_wide = request->is_cpu_wide || target->is_system_wide;
	AUTO_NUMBERS struct number_list threads = threads_of(target, is_cpu_wide);

	*counter = (struct counter){ request->attr, request->has_aux, is_cpu_wide };
	counter->attr.disabled = true;
	counter->attr.inherit = !is_cpu_wide;
	counter->attr.enable_on_exec = !is_cpu_wide && target->starts_at_exec;
	counter->attr.read_format = PERF_FORMAT_LOST;
	/* Recent kernels take a chain without this for a request to see them. */
	counter->attr.exclude_callchain_kernel |= counter->attr.exclude_kernel;
	vector_for_each(tid, &threads)
		vector_for_each(cpu, cpus)
			if (!request->cpus.count || number_list_has(&request->cpus, *cpu))
				TRY(open_one(counter, request, *tid, *cpu));
	return counter->fds.count ? NULL : error_new("the process has ended");
}

void counter_close(struct counter *counter)
{
	vector_for_each(each, &counter->fds)
		close(each->fd);
	vector_deinit(&counter->fds);
	vector_deinit(&counter->ids);
}

void counter_enable(const struct counter *counter, bool enable)
{
	vector_for_each(each, &counter->fds)
		ioctl(each->fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

int counter_fd_on(const struct counter *counter, int cpu)
{
	vector_for_each(each, &counter->fds)
		if (each->cpu == cpu)
			return each->fd;
	return -1;
}

uint64_t counter_lost(const struct counter *counter)
{
	uint64_t lost = 0;

	vector_for_each(each, &counter->fds) {
		struct {
			uint64_t count, lost;
		} values;

		if (read(each->fd, &values, sizeof(values)) == sizeof(values))
			lost += values.lost;
	}
	return lost;
}
