/* Facts about the machine that we run on, as the header features of perf.data. */
#include "formats/live/host.h"

#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "formats/perf/features.h"
#include "lib/base/duration.h"
#include "lib/base/text.h"
#include "lib/record/sysfs.h"

#define CLOCK_OF_KERNEL UINT32_MAX /* it has no clockid_t */
#define CPUS "/sys/devices/system/cpu"
#define NODES "/sys/devices/system/node"
#define PMUS "/sys/bus/event_source/devices"

static void put_u32(struct buffer *out, uint32_t value)
{
	buffer_put(out, &value, sizeof(value));
}

static void put_u64(struct buffer *out, uint64_t value)
{
	buffer_put(out, &value, sizeof(value));
}

static void put_text(struct buffer *out, struct bytes text)
{
	size_t padding = 8 - text.size % 8;

	put_u32(out, (uint32_t)(text.size + padding));
	buffer_put_bytes(out, text);
	buffer_fill(out, 0, padding);
}

/* Leaves `out` empty for the next. */
static void add(struct perf_session *session, enum perf_feature kind, struct buffer *out)
{
	perf_add_feature(session, &(struct feature){ kind, buffer_view(out) });
	out->size = 0;
}

static void add_text(struct perf_session *session, enum perf_feature kind, const char *text)
{
	AUTO_BUFFER struct buffer out = {};

	put_text(&out, bytes_of_string(text));
	if (*text)
		add(session, kind, &out);
}

/* What follows the colon on the first line that has `key` before it. For free(). */
static char *value_of(const char *text, const char *key)
{
	struct bytes rest = bytes_of_string(text), line;

	while (text_next_line(&rest, &line)) {
		const uint8_t *colon = memchr(line.data, ':', line.size);
		size_t size = colon ? (size_t)(colon - line.data) : 0;

		if (size && bytes_end_with(text_trim(bytes_of(line.data, size)), key))
			return bytes_to_string(
				text_trim(bytes_of(colon + 1, line.size - size - 1)));
	}
	return xstrdup("");
}

static void add_processor(struct perf_session *session)
{
	static const char *const id_keys[] = { "vendor_id", "cpu family", "model", "stepping" };
	AUTO_FREE char *info = sysfs_text("/proc/cpuinfo");
	AUTO_FREE char *name = value_of(info, "model name");
	AUTO_FREE char *arm_id = sysfs_text(CPUS "/cpu0/regs/identification/midr_el1");
	AUTO_BUFFER struct buffer id = {};

	for (size_t i = 0; i < ARRAY_SIZE(id_keys); i++) {
		AUTO_FREE char *value = value_of(info, id_keys[i]);

		if (*value)
			buffer_printf(&id, "%s%s", id.size ? "," : "", value);
	}
	add_text(session, PERF_FEATURE_CPUDESC, name);
	add_text(session, PERF_FEATURE_CPUID, arm_id ?: buffer_string(&id));
}

static void put_siblings(struct buffer *out, const char *file, uint32_t cpu_count)
{
	struct strings lists = {};

	for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
		AUTO_FREE char *list = sysfs_text(CPUS "/cpu%u/topology/%s", cpu, file);

		strings_intern(&lists, bytes_of_string(list));
	}
	put_u32(out, strings_count(&lists));
	vector_for_each(list, &lists.all)
		put_text(out, *list);
	strings_deinit(&lists);
}

/* The table has a row for each number up to the highest, with -1 for a CPU that is offline. */
static void add_cpus(struct perf_session *session, struct buffer *out)
{
	AUTO_NUMBERS struct number_list present = sysfs_cpus("present");
	uint32_t count = present.count ? (uint32_t)vector_last(&present) + 1 : 0;

	put_u32(out, count);
	put_u32(out, (uint32_t)sysconf(_SC_NPROCESSORS_ONLN));
	add(session, PERF_FEATURE_NRCPUS, out);

	put_siblings(out, "core_siblings_list", count);
	put_siblings(out, "thread_siblings_list", count);
	for (uint32_t cpu = 0; cpu < count; cpu++) {
		put_u32(out, (uint32_t)sysfs_number(-1, CPUS "/cpu%u/topology/core_id", cpu));
		put_u32(out, (uint32_t)sysfs_number(-1, CPUS "/cpu%u/topology/physical_package_id",
						    cpu));
	}
	add(session, PERF_FEATURE_CPU_TOPOLOGY, out);
}

static void put_kilobytes(struct buffer *out, const char *info, const char *key)
{
	AUTO_FREE char *value = value_of(info, key);

	put_u64(out, strtoull(value, NULL, 10));
}

static void add_memory(struct perf_session *session, struct buffer *out)
{
	AUTO_FREE char *total = sysfs_text("/proc/meminfo");
	AUTO_FREE char *online = sysfs_text(NODES "/online");
	AUTO_NUMBERS struct number_list nodes = {};

	put_kilobytes(out, total, "MemTotal");
	add(session, PERF_FEATURE_TOTAL_MEM, out);
	if (!number_list_parse(&nodes, online))
		return;
	put_u32(out, (uint32_t)nodes.count);
	vector_for_each(node, &nodes) {
		AUTO_FREE char *info = sysfs_text(NODES "/node%d/meminfo", *node);
		AUTO_FREE char *cpus = sysfs_text(NODES "/node%d/cpulist", *node);

		put_u32(out, (uint32_t)*node);
		put_kilobytes(out, info, "MemTotal");
		put_kilobytes(out, info, "MemFree");
		put_text(out, bytes_of_string(cpus));
	}
	add(session, PERF_FEATURE_NUMA_TOPOLOGY, out);
}

static void add_pmus(struct perf_session *session, struct buffer *out)
{
	AUTO_FOLDER struct folder pmus = folder_list(PMUS);

	put_u32(out, (uint32_t)pmus.names.count);
	vector_for_each(name, &pmus.names) {
		put_u32(out, (uint32_t)sysfs_number(-1, PMUS "/%s/type", *name));
		put_text(out, bytes_of_string(*name));
	}
	add(session, PERF_FEATURE_PMU_MAPPINGS, out);
}

static void add_command_line(struct perf_session *session, struct bytes arguments,
			     struct buffer *out)
{
	struct cursor words = cursor_over(arguments, 0, false);
	uint32_t count = 0;

	put_u32(out, 0);
	for (; cursor_left(&words); count++)
		put_text(out, cursor_string(&words));
	memcpy(out->data, &count, sizeof(count));
	add(session, PERF_FEATURE_CMDLINE, out);
}

void host_add_features(struct perf_session *session, struct bytes arguments)
{
	AUTO_BUFFER struct buffer out = {};
	struct utsname names = {};

	uname(&names);
	add_text(session, PERF_FEATURE_HOSTNAME, names.nodename);
	add_text(session, PERF_FEATURE_OSRELEASE, names.release);
	add_text(session, PERF_FEATURE_ARCH, names.machine);
	add_cpus(session, &out);
	add_processor(session);
	add_memory(session, &out);
	add_command_line(session, arguments, &out);
	add_pmus(session, &out);
}

void host_add_clock(struct perf_session *session, const struct recorder_options *options,
		    struct bytes time_conv)
{
	const struct machine converter = { .time_conv = time_conv,
					   .big_endian = session->machine->big_endian };
	AUTO_BUFFER struct buffer out = {};
	uint64_t now = duration_now();
	struct timespec wall;

	if (options->kernel_clock && !machine_time_of_tsc(&converter, aux_read_counter(), &now))
		return;
	clock_gettime(CLOCK_REALTIME, &wall);
	put_u32(&out, 1); /* version */
	put_u32(&out, options->kernel_clock ? CLOCK_OF_KERNEL : CLOCK_MONOTONIC);
	put_u64(&out, (uint64_t)wall.tv_sec * NSEC_PER_SEC + (uint64_t)wall.tv_nsec);
	put_u64(&out, now);
	add(session, PERF_FEATURE_CLOCK_DATA, &out);
}

void host_add_event_features(struct perf_session *session, const struct recorder *recorder)
{
	const struct counter *counters = recorder->counters.items;
	AUTO_BUFFER struct buffer out = {};
	uint32_t groups = 0;

	vector_for_each(counter, &recorder->counters)
		if (counter->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			add(session, PERF_FEATURE_BRANCH_STACK, &out);
	put_u32(&out, 0);
	for (uint32_t leader = 0, end = 1; leader < recorder->counters.count; leader = end++) {
		while (end < recorder->counters.count && counters[end].is_member)
			end++;
		if (end - leader == 1)
			continue;
		put_text(&out, bytes_of_string("{anon_group}"));
		put_u32(&out, leader);
		put_u32(&out, end - leader);
		groups++;
	}
	memcpy(out.data, &groups, sizeof(groups));
	if (groups)
		add(session, PERF_FEATURE_GROUP_DESC, &out);
}
