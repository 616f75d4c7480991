/* Drives perf_event_open for a recording. */
#include "lib/record/recorder.h"

#include <errno.h>
#include <time.h>

#include "lib/base/duration.h"
#include "lib/record/existing.h"
#include "lib/record/rings.h"

void recorder_init(struct recorder *recorder, const struct target *target,
		   struct recorder_options options, struct notices *notices)
{
	*recorder = (struct recorder){
		.target = target,
		.options = options,
		.notices = notices,
		.round_milliseconds = ROUND_MILLISECONDS,
		/* A thread's events can wait on a CPU that is offline. */
		.cpu_numbers = sysfs_cpus("present"),
		.watched_cpus = sysfs_cpus("online"),
	};
}

void recorder_deinit(struct recorder *recorder)
{
	rings_unmap(recorder);
	vector_for_each(counter, &recorder->counters)
		counter_close(counter);
	vector_deinit(&recorder->counters);
	vector_deinit(&recorder->polls);
	number_list_deinit(&recorder->cpu_numbers);
	number_list_deinit(&recorder->watched_cpus);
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
	if (request->is_timeless)
		complete.attr.sample_type &= ~(uint64_t)PERF_SAMPLE_TIME;
	vector_push(&recorder->counters, (struct counter){});

	struct counter *counter = &vector_last(&recorder->counters);
	const struct counter *leader = request->is_member ? counter - 1 : NULL;

	while (leader && leader->is_member)
		leader--;
	TRY(error_wrap(counter_open(counter, &complete, recorder->target, &recorder->cpu_numbers,
				    leader),
		       "cannot record %s", request->name));
	vector_for_each(pid, &counter->refused) {
		AUTO_FREE char *subject = xasprintf("process %d", *pid);

		notices_raise(recorder->notices, NOTICE_MISSED_PROCESS, subject,
			      "it is another user's, and recording it needs CAP_PERFMON or "
			      "CAP_SYS_PTRACE");
	}
	return NULL;
}

struct perf_event_attr recorder_dummy_attr(const struct recorder *recorder)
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

/*
 * A process may have mapped its code on another CPU, or before it joined the cgroup, so mappings
 * are recorded everywhere. Context switches are not, and then need an event of their own.
 */
size_t recorder_sideband_requests(const struct recorder *recorder,
				  struct counter_request requests[RECORDER_SIDEBANDS_MAX])
{
	const struct recorder_options *options = &recorder->options;
	bool is_narrowed = recorder->target->has_cgroup || recorder->target->cpus.count;
	size_t count = options->switch_events && is_narrowed ? 2 : 1;
	struct perf_event_attr *attr = &requests[count - 1].attr;

	for (size_t i = 0; i < count; i++) {
		requests[i] = (struct counter_request){ "dummy:u", recorder_dummy_attr(recorder),
							.is_sideband = i == count - 1 };
		requests[i].attr.sample_period = 1;
	}
	requests[0].attr.context_switch = options->switch_events;
	attr->comm = attr->comm_exec = attr->task = true;
	attr->mmap = attr->mmap2 = attr->build_id = true;
	attr->mmap_data = options->data_mappings;
	attr->ksymbol = sees_kernel(recorder);
	attr->text_poke = attr->ksymbol && options->aux_size;
	return count;
}

/* ---- Running ---- */

/* The kernel drops the CPU-wide events of a CPU that goes offline, and does not bring them back. */
static void check_cpus(struct recorder *recorder)
{
	bool any_cpu_wide = false;

	vector_for_each(counter, &recorder->counters)
		any_cpu_wide |= counter->is_cpu_wide;
	if (!any_cpu_wide)
		return;

	AUTO_NUMBERS struct number_list online = sysfs_cpus("online");
	AUTO_NUMBERS struct number_list watched = recorder->watched_cpus;

	recorder->watched_cpus = (struct number_list){};
	vector_for_each(cpu, &online) {
		if (number_list_has(&watched, *cpu)) {
			vector_push(&recorder->watched_cpus, *cpu);
		} else if (target_has_cpu(recorder->target, *cpu)) {
			AUTO_FREE char *subject = xasprintf("CPU %d", *cpu);

			notices_raise(recorder->notices, NOTICE_MISSED_CPU, subject,
				      "came online during the recording, and was not traced from "
				      "then on");
		}
	}
}

static void describe_existing(const struct recorder *recorder, struct buffer *out)
{
	const struct target *target = recorder->target;

	if (sees_kernel(recorder))
		existing_kernel(out);
	if (target->starts_at_exec) {
		existing_name(out, target->pids.items[0], target->pids.items[0],
			      program_invocation_short_name);
		return;
	}

	AUTO_NUMBERS struct number_list pids = target->is_system_wide ? folder_numbers("/proc") :
									target_processes(target);

	if (target->is_system_wide)
		existing_name(out, 0, 0, "swapper");
	vector_for_each(pid, &pids)
		existing_process(out, *pid, recorder->options.data_mappings);
}

static void start_counter(const struct counter *counter)
{
	if (!counter->attr.enable_on_exec)
		counter_enable(counter, true);
}

struct error *recorder_start(struct recorder *recorder, struct buffer *existing)
{
	TRY(rings_map(recorder));
	vector_for_each(ring, &recorder->rings)
		vector_push(&recorder->polls, (struct pollfd){ ring->fd, POLLIN });
	vector_push(&recorder->polls, (struct pollfd){ -1 }); /* for the caller's descriptor */
	/* With the sideband first, no mapping falls between what /proc shows and the rings. */
	start_counter(&vector_last(&recorder->counters));
	describe_existing(recorder, existing);
	vector_for_each(counter, &recorder->counters)
		start_counter(counter);
	return NULL;
}

void recorder_wait(struct recorder *recorder, int fd)
{
	vector_last(&recorder->polls) = (struct pollfd){ fd, POLLIN };
	poll(recorder->polls.items, recorder->polls.count, recorder->round_milliseconds);
	vector_for_each(each, &recorder->polls)
		if (each->revents & POLLHUP)
			each->fd = -1;

	uint64_t now = duration_now();

	if (now >= recorder->next_cpu_check) {
		recorder->next_cpu_check = now + NSEC_PER_SEC / 10;
		check_cpus(recorder);
	}
}

void recorder_enable_aux(struct recorder *recorder, bool enable)
{
	vector_for_each(counter, &recorder->counters)
		if (counter->has_aux)
			counter_enable(counter, enable);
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
		.control = recorder->rings.items[0].ring.control,
		.is_system_wide = recorder->target->is_system_wide,
		.is_per_thread = recorder->target->is_per_thread,
		.takes_snapshots = recorder->options.takes_snapshots,
	};

	/* A thread's ring takes its trace from any CPU. */
	if (setup.is_per_thread)
		traced = sysfs_cpus("online");
	vector_for_each(ring, &recorder->rings)
		if (ring->ring.aux && ring->cpu >= 0)
			vector_push(&traced, ring->cpu);
	aux_put_time_conv(setup.control, clock);
	aux_put_info(spec->aux, &setup, info);
}
