/* Drives perf_event_open for a recording. */
#include "lib/record/recorder.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/duration.h"
#include "lib/record/existing.h"

#define ROUND_MILLISECONDS 50
#define RING_SIZE_MIN KIB(128) /* a record may have 64 KiB */
#define RING_SIZE_PLAIN MIB(2)
#define RING_SIZE_BULKY MIB(32)
#define RINGS_SIZE_MAX MIB(64)
#define WAKEUP_SIZE_MAX KIB(512)

void recorder_init(struct recorder *recorder, const struct target *target,
		   struct recorder_options options, struct notices *notices)
{
	*recorder = (struct recorder){
		.target = target,
		.options = options,
		.notices = notices,
		/* A thread's events can wait on a CPU that is offline. */
		.cpu_numbers = sysfs_cpus("present"),
	};
}

static void unmap_rings(struct recorder *recorder)
{
	vector_for_each(cpu, &recorder->cpus) {
		ring_unmap(&cpu->ring);
		if (cpu->owns_fd)
			close(cpu->fd);
	}
	vector_deinit(&recorder->cpus);
}

void recorder_deinit(struct recorder *recorder)
{
	unmap_rings(recorder);
	vector_for_each(counter, &recorder->counters)
		counter_close(counter);
	vector_deinit(&recorder->counters);
	vector_deinit(&recorder->polls);
	number_list_deinit(&recorder->cpu_numbers);
}

/* ---- Events ---- */

void recorder_complete_attr(const struct recorder_options *options, struct perf_event_attr *attr)
{
	attr->sample_type |= LIVE_SAMPLE_ID;
	attr->sample_id_all = true;
	attr->use_clockid = !options->kernel_clock;
	attr->clockid = attr->use_clockid ? CLOCK_MONOTONIC : 0;
}

struct error *recorder_open(struct recorder *recorder, const struct counter_request *request)
{
	struct counter_request complete = *request;

	recorder_complete_attr(&recorder->options, &complete.attr);
	vector_push(&recorder->counters, (struct counter){});
	return error_wrap(counter_open(&vector_last(&recorder->counters), &complete,
				       recorder->target, &recorder->cpu_numbers),
			  "cannot record %s", request->name);
}

static struct perf_event_attr dummy_attr(const struct recorder *recorder)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = true,
		.exclude_kernel = true,
		.exclude_hv = true,
	};

	recorder_complete_attr(&recorder->options, &attr);
	return attr;
}

static bool sees_kernel(const struct recorder *recorder)
{
	vector_for_each(counter, &recorder->counters)
		if (!counter->attr.exclude_kernel &&
		    (counter->has_aux ||
		     counter->attr.sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN)))
			return true;
	return false;
}

struct counter_request recorder_sideband_request(const struct recorder *recorder)
{
	struct counter_request request = { .name = "dummy:u", .attr = dummy_attr(recorder) };
	struct perf_event_attr *attr = &request.attr;

	attr->sample_period = 1;
	attr->comm = attr->comm_exec = attr->task = true;
	attr->mmap = attr->mmap2 = attr->build_id = true;
	attr->ksymbol = sees_kernel(recorder);
	attr->text_poke = attr->ksymbol && recorder->options.aux_size;
	attr->context_switch = recorder->options.switch_events;
	return request;
}

/* ---- Rings ---- */

static size_t default_ring_size(const struct recorder *recorder)
{
	size_t size = RING_SIZE_PLAIN;

	vector_for_each(counter, &recorder->counters)
		if (counter->attr.sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW))
			size = RING_SIZE_BULKY;
	while (size > RING_SIZE_PLAIN && size * recorder->cpu_numbers.count > RINGS_SIZE_MAX)
		size /= 2;
	return size;
}

/*
 * An AUX event has to own its ring. Otherwise an idle event of our own does, since one of the
 * target's would stop waking us when its thread ends.
 */
static bool map_ring(struct recorder *recorder, int number, size_t size, size_t aux_size)
{
	struct recorder_cpu cpu = { .number = number, .fd = -1 };
	struct perf_event_attr attr = dummy_attr(recorder);
	bool is_used = false;

	vector_for_each(counter, &recorder->counters) {
		int fd = counter_fd_on(counter, number);

		is_used |= fd >= 0;
		cpu.was_missed |= fd < 0 && counter->is_cpu_wide &&
				  !sysfs_number(1, "/sys/devices/system/cpu/cpu%d/online", number);
		if (counter->has_aux)
			cpu.fd = fd;
	}
	if (!is_used)
		return true;
	if (cpu.fd < 0) {
		attr.watermark = true;
		attr.wakeup_watermark = (uint32_t)min(size / 4, WAKEUP_SIZE_MAX);
		cpu.fd = perf_event_open(&attr, 0, number);
		if (cpu.fd < 0)
			return false;
		cpu.owns_fd = true;
	}
	vector_push(&recorder->cpus, cpu);
	return ring_map(&vector_last(&recorder->cpus).ring, cpu.fd, size,
			cpu.owns_fd ? 0 : aux_size);
}

static struct error *map_rings(struct recorder *recorder)
{
	size_t size = max(recorder->options.ring_size ?: default_ring_size(recorder),
			  RING_SIZE_MIN);
	size_t aux_size = recorder->options.aux_size;

	for (size_t done = 0; done < recorder->cpu_numbers.count;) {
		if (map_ring(recorder, recorder->cpu_numbers.items[done++], size, aux_size))
			continue;
		if ((errno != EPERM && errno != ENOMEM) || max(size, aux_size) <= RING_SIZE_MIN)
			return error_errno("cannot map the rings (raise kernel.perf_event_mlock_kb "
					   "or ulimit -l, or get CAP_IPC_LOCK)");
		unmap_rings(recorder);
		*(aux_size > size ? &aux_size : &size) /= 2;
		done = 0;
	}
	vector_for_each(cpu, &recorder->cpus) {
		vector_push(&recorder->polls, (struct pollfd){ cpu->fd, POLLIN });
		vector_for_each(counter, &recorder->counters)
			vector_for_each(each, &counter->fds)
				if (each->cpu == cpu->number && each->fd != cpu->fd &&
				    ioctl(each->fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->fd))
					return error_errno("the events cannot share a ring");
	}
	vector_push(&recorder->polls, (struct pollfd){ -1 }); /* for the caller's descriptor */
	return NULL;
}

/* The kernel drops the CPU-wide events of a CPU that goes offline, and does not bring them back. */
static void check_cpus(struct recorder *recorder)
{
	AUTO_NUMBERS struct number_list online = sysfs_cpus("online");
	AUTO_NUMBERS struct number_list traced = {};
	bool any_cpu_wide = false;

	vector_for_each(counter, &recorder->counters)
		any_cpu_wide |= counter->is_cpu_wide;
	vector_for_each(cpu, &recorder->cpus) {
		cpu->was_missed |= any_cpu_wide && !number_list_has(&online, cpu->number);
		if (!cpu->was_missed)
			vector_push(&traced, cpu->number);
	}
	vector_for_each(number, &online) {
		if (number_list_has(&traced, *number))
			continue;

		AUTO_FREE char *subject = xasprintf("CPU %d", *number);

		notices_raise(recorder->notices, NOTICE_MISSED_CPU, subject,
			      "came online during the recording, and was not traced from then on");
	}
}

/* ---- Running ---- */

static void describe_existing(const struct recorder *recorder, struct buffer *out)
{
	const struct target *target = recorder->target;

	if (sees_kernel(recorder))
		existing_kernel(out);
	if (target->is_system_wide) {
		AUTO_NUMBERS struct number_list pids = folder_numbers("/proc");

		existing_name(out, 0, 0, "swapper");
		vector_for_each(pid, &pids)
			existing_process(out, *pid);
	} else if (target->starts_at_exec) {
		existing_name(out, target->pids.items[0], target->pids.items[0],
			      program_invocation_short_name);
	} else {
		vector_for_each(pid, &target->pids)
			existing_process(out, *pid);
	}
}

static void enable(const struct counter *counter)
{
	if (!counter->attr.enable_on_exec)
		counter_enable(counter, true);
}

struct error *recorder_start(struct recorder *recorder, struct buffer *existing)
{
	TRY(map_rings(recorder));
	/* With the sideband first, no mapping falls between what /proc shows and the rings. */
	enable(&vector_last(&recorder->counters));
	describe_existing(recorder, existing);
	vector_for_each(counter, &recorder->counters)
		enable(counter);
	return NULL;
}

void recorder_wait(struct recorder *recorder, int fd)
{
	vector_last(&recorder->polls) = (struct pollfd){ fd, POLLIN };
	poll(recorder->polls.items, recorder->polls.count, ROUND_MILLISECONDS);
	vector_for_each(each, &recorder->polls)
		if (each->revents & POLLHUP)
			each->fd = -1;

	uint64_t now = duration_now();

	if (now >= recorder->next_cpu_check) {
		recorder->next_cpu_check = now + NSEC_PER_SEC / 10;
		check_cpus(recorder);
	}
}

void recorder_resume_aux(struct recorder *recorder)
{
	vector_for_each(counter, &recorder->counters)
		if (counter->has_aux)
			counter_enable(counter, true);
}

void recorder_stop(struct recorder *recorder)
{
	vector_for_each(counter, &recorder->counters)
		counter_enable(counter, false);
	check_cpus(recorder);
}

uint64_t recorder_lost(const struct recorder *recorder)
{
	uint64_t lost = 0;

	vector_for_each(counter, &recorder->counters)
		lost += counter_lost(counter);
	return lost;
}

void recorder_describe_aux(const struct recorder *recorder, struct buffer *clock,
			   struct buffer *info)
{
	const struct event_spec *spec = recorder->aux_spec;
	AUTO_NUMBERS struct number_list traced = {};
	struct aux_setup setup = {
		.pmu = &spec->pmu,
		.attr = &spec->attr,
		.filter = spec->filter,
		.cpus = &traced,
		.control = recorder->cpus.items[0].ring.control,
		.is_system_wide = recorder->target->is_system_wide,
	};

	vector_for_each(cpu, &recorder->cpus)
		if (cpu->ring.aux)
			vector_push(&traced, cpu->number);
	aux_put_time_conv(setup.control, clock);
	aux_put_info(spec->aux, &setup, info);
}
