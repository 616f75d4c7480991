/* The running kernel as a source of records. */
#include "formats/live/recorder.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "formats/live/host.h"
#include "lib/base/duration.h"
#include "lib/record/existing.h"

#define ROUND_MILLISECONDS 50
#define RING_SIZE_MIN KIB(128) /* a record may have 64 KiB */
#define RING_SIZE_PLAIN MIB(2)
#define RING_SIZE_BULKY MIB(32)
#define RINGS_SIZE_MAX MIB(64)
#define WAKEUP_SIZE_MAX KIB(512)
#define FILES_MAX 65536

void recorder_init(struct recorder *recorder, struct model *model, const struct target *target,
		   struct recorder_options options, struct bytes arguments)
{
	*recorder = (struct recorder){
		.order.session = &recorder->session,
		.target = target,
		.options = options,
		/* A thread's events can wait on a CPU that is offline. */
		.cpu_numbers = sysfs_cpus("present"),
	};
	perf_session_init(&recorder->session, model, __BYTE_ORDER == __BIG_ENDIAN);
	host_add_features(&recorder->session, arguments);
	if (!options.kernel_clock)
		host_add_clock(&recorder->session);
}

static void unmap_rings(struct recorder *recorder)
{
	vector_for_each(cpu, &recorder->cpus) {
		ring_unmap(&cpu->ring);
		if (cpu->owns_fd)
			close(cpu->fd);
		buffer_deinit(&cpu->rounds[0]);
		buffer_deinit(&cpu->rounds[1]);
	}
	vector_deinit(&recorder->cpus);
}

void recorder_deinit(struct recorder *recorder)
{
	unmap_rings(recorder);
	vector_for_each(counter, &recorder->counters)
		counter_close(counter);
	vector_for_each(record, &recorder->queue)
		free(*record);
	vector_deinit(&recorder->counters);
	vector_deinit(&recorder->queue);
	vector_deinit(&recorder->polls);
	number_list_deinit(&recorder->cpu_numbers);
	buffer_deinit(&recorder->existing);
	table_deinit(&recorder->files);
	perf_order_deinit(&recorder->order);
	perf_session_deinit(&recorder->session);
}

/* ---- Events ---- */

void recorder_complete_attr(const struct recorder_options *options, struct perf_event_attr *attr)
{
	attr->sample_type |= LIVE_SAMPLE_ID;
	attr->sample_id_all = true;
	attr->use_clockid = !options->kernel_clock;
	attr->clockid = attr->use_clockid ? CLOCK_MONOTONIC : 0;
}

struct error *recorder_add_event(struct recorder *recorder, const struct counter_request *request,
				 struct event **event)
{
	struct counter_request complete = *request;

	recorder_complete_attr(&recorder->options, &complete.attr);
	vector_push(&recorder->counters, (struct counter){});

	struct counter *counter = &vector_last(&recorder->counters);

	TRY(error_wrap(counter_open(counter, &complete, recorder->target, &recorder->cpu_numbers),
		       "cannot record %s", request->name));

	bool was_narrowed = counter->attr.exclude_kernel != request->attr.exclude_kernel;
	AUTO_FREE char *name = xasprintf("%s%s", request->name, was_narrowed ? ":u" : "");

	*event = perf_session_add_event(
		&recorder->session, bytes_of(&counter->attr, sizeof(counter->attr)),
		bytes_of(counter->ids.items, counter->ids.count * sizeof(uint64_t)));
	event_set_name(*event, bytes_of_string(name));
	return NULL;
}

const struct counter *recorder_counter(const struct recorder *recorder, const struct event *event)
{
	size_t index = 0;

	while (recorder->session.events.items[index] != event)
		index++;
	return &recorder->counters.items[index];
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

static struct error *add_sideband(struct recorder *recorder)
{
	struct counter_request request = { .name = "dummy:u", .attr = dummy_attr(recorder) };
	struct perf_event_attr *attr = &request.attr;
	struct event *event;

	attr->sample_period = 1;
	attr->comm = attr->comm_exec = attr->task = true;
	attr->mmap = attr->mmap2 = attr->build_id = true;
	attr->ksymbol = sees_kernel(recorder);
	attr->text_poke = attr->ksymbol && recorder->options.aux_size;
	attr->context_switch = recorder->options.switch_events;
	return recorder_add_event(recorder, &request, &event);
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

		notices_raise(&recorder->session.model->notices, NOTICE_MISSED_CPU, subject,
			      "came online during the recording, and was not traced from then on");
	}
}

/* ---- Records ---- */

void recorder_queue(struct recorder *recorder, const struct record *record)
{
	struct record *copy = record_clone(record);

	copy->machine = recorder->session.machine;
	vector_push(&recorder->queue, copy);
}

void recorder_queue_lost(struct recorder *recorder, uint64_t count)
{
	if (count)
		recorder_queue(recorder, &(struct record){ .type = RECORD_LOST,
							   .has_time = recorder->time,
							   .time = recorder->time,
							   .lost.count = count });
}

static void queue_perf(struct recorder *recorder, uint64_t kind, const struct buffer *body)
{
	recorder_queue(recorder, &(struct record){ .type = RECORD_PERF,
						   .perf = { kind, buffer_view(body) } });
}

static void queue_aux_info(struct recorder *recorder)
{
	const struct event_spec *spec = recorder->aux_spec;
	AUTO_NUMBERS struct number_list traced = {};
	AUTO_BUFFER struct buffer clock = {};
	AUTO_BUFFER struct buffer info = {};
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
	if (aux_put_time_conv(setup.control, &clock))
		queue_perf(recorder, PERF_TOOL_TIME_CONV, &clock);
	aux_put_info(spec->aux, &setup, &info);
	queue_perf(recorder, PERF_TOOL_AUXTRACE_INFO, &info);
}

static void queue_header(struct recorder *recorder)
{
	const struct perf_session *session = &recorder->session;
	const struct target *target = recorder->target;

	recorder_queue(recorder, &(struct record){ .type = RECORD_MACHINE });
	vector_for_each(feature, &session->machine->features)
		recorder_queue(recorder,
			       &(struct record){ .type = RECORD_FEATURE, .feature = *feature });
	vector_for_each(event, &session->events)
		recorder_queue(recorder, &(struct record){ .type = RECORD_EVENT, .event = *event });
	if (recorder->aux_spec)
		queue_aux_info(recorder);
	if (sees_kernel(recorder))
		existing_kernel(&recorder->existing);
	if (target->is_system_wide) {
		AUTO_NUMBERS struct number_list pids = folder_numbers("/proc");

		existing_name(&recorder->existing, 0, 0, "swapper");
		vector_for_each(pid, &pids)
			existing_process(&recorder->existing, *pid);
	} else if (target->starts_at_exec) {
		existing_name(&recorder->existing, target->pids.items[0], target->pids.items[0],
			      program_invocation_short_name);
	} else {
		vector_for_each(pid, &target->pids)
			existing_process(&recorder->existing, *pid);
	}
}

static void enable(const struct counter *counter)
{
	if (!counter->attr.enable_on_exec)
		counter_enable(counter, true);
}

struct error *recorder_start(struct recorder *recorder)
{
	TRY(add_sideband(recorder));
	TRY(map_rings(recorder));
	/* With the sideband first, no mapping falls between what /proc shows and the rings. */
	enable(&vector_last(&recorder->counters));
	queue_header(recorder);
	vector_for_each(counter, &recorder->counters)
		enable(counter);
	return NULL;
}

/* The kernel gives a build ID only if its page is in memory, and /proc gives none. */
static void identify_file(struct recorder *recorder, struct record_mmap *mmap)
{
	struct object_identity identity = mmap->object->identity;
	struct recorder_file_key key = { identity.major, identity.minor, identity.inode,
					 identity.inode_generation };

	if (identity.kind != OBJECT_FILE || identity.build_id.size)
		return;
	if (recorder->files.count >= FILES_MAX)
		table_deinit(&recorder->files);

	uint32_t known = recorder->files.count, row = table_intern(&recorder->files, &key);

	if (row > known)
		recorder->files.rows[row].build_id = existing_build_id(mmap->owner->pid, &identity);
	identity.build_id = recorder->files.rows[row].build_id;
	mmap->object = model_intern_object(recorder->session.model, &identity);
}

static bool dequeue(struct recorder *recorder, struct record *record)
{
	if (recorder->dequeued < recorder->queue.count) {
		*record = *recorder->queue.items[recorder->dequeued++];
		return true;
	}
	while (recorder->queue.count)
		free(vector_pop(&recorder->queue));
	recorder->dequeued = 0;
	return false;
}

struct error *recorder_next(struct recorder *recorder, struct record *record)
{
	struct perf_raw raw = {};

	if (unlikely(recorder->queue.count) && dequeue(recorder, record))
		return NULL;
	if (unlikely(recorder->existing_at < recorder->existing.size)) {
		raw.bytes.data = recorder->existing.data + recorder->existing_at;
		raw.bytes.size = perf_record_size(&recorder->session, raw.bytes.data);
		recorder->existing_at += raw.bytes.size;
	} else if (perf_order_is_ready(&recorder->order)) {
		raw = perf_order_take(&recorder->order);
	} else {
		record->type = RECORD_END;
		return NULL;
	}
	TRY(perf_decode(&recorder->session, raw, record));
	record->late = record->has_time && record->time < recorder->time;
	recorder->time = max(recorder->time, record->time);
	if (unlikely(record->type == RECORD_MMAP))
		identify_file(recorder, &record->mmap);
	else if (unlikely(record->type == RECORD_LOST) && !record->lost.samples_only)
		recorder->lost += record->lost.count;
	return NULL;
}

static void collect_aux(struct recorder *recorder, struct recorder_cpu *cpu)
{
	AUTO_BUFFER struct buffer data = {};
	struct record record = { .type = RECORD_AUX_DATA, .has_cpu = true };

	record.cpu = (uint32_t)cpu->number;
	record.aux_data.queue = (uint64_t)(cpu - recorder->cpus.items);
	record.aux_data.reference = aux_read_counter();
	record.aux_data.offset = ring_take_aux(&cpu->ring, &data);
	record.aux_data.data = buffer_view(&data);
	if (data.size)
		recorder_queue(recorder, &record);
}

static struct error *collect(struct recorder *recorder, struct recorder_cpu *cpu)
{
	struct buffer *taken = &cpu->rounds[recorder->rounds % 2];

	taken->size = 0;
	ring_take(&cpu->ring, taken);
	/* Second, so that the bytes which a PERF_RECORD_AUX announces come before it. */
	if (cpu->ring.aux)
		collect_aux(recorder, cpu);
	for (size_t at = 0; at < taken->size;) {
		const uint8_t *start = taken->data + at;
		struct perf_raw raw = { bytes_of(start,
						 perf_record_size(&recorder->session, start)) };

		TRY(perf_order_add(&recorder->order, raw,
				   perf_record_time(&recorder->session, raw.bytes), false));
		at += raw.bytes.size;
	}
	return NULL;
}

static struct error *collect_all(struct recorder *recorder)
{
	vector_for_each(cpu, &recorder->cpus)
		TRY(collect(recorder, cpu));
	recorder->rounds++;
	perf_order_end_round(&recorder->order);
	return NULL;
}

struct error *recorder_round(struct recorder *recorder, int fd)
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
	TRY(collect_all(recorder));
	/* The kernel disables a hardware trace whose ring is full. Now there is room again. */
	vector_for_each(counter, &recorder->counters)
		if (counter->has_aux && recorder->queue.count)
			counter_enable(counter, true);
	return NULL;
}

struct error *recorder_stop(struct recorder *recorder)
{
	vector_for_each(counter, &recorder->counters)
		counter_enable(counter, false);
	check_cpus(recorder);
	TRY(collect_all(recorder));
	perf_order_drain(&recorder->order);
	return NULL;
}

void recorder_settle_losses(struct recorder *recorder)
{
	uint64_t lost = 0;

	vector_for_each(counter, &recorder->counters)
		lost += counter_lost(counter);
	recorder_queue_lost(recorder, lost - min(lost, recorder->lost));
	recorder->lost = lost;
}
