/* What a machine's header features say. One that is cut short says what it has. */
#include "formats/info/features.h"

#include <inttypes.h>

#include "formats/perf/features.h"

struct feature_view {
	struct outline *outline;
	const struct machine *machine;
	const char *label;
	struct cursor cursor;
};

/* The body runs for each of `count` entries, while the feature has bytes left. */
#define for_each_entry(view, count) \
	for (uint64_t left_ = (count); left_ && cursor_left(&(view)->cursor); left_--)

static void put_string(struct feature_view *view, const char *label)
{
	outline_bytes(view->outline, label, perf_read_string(&view->cursor));
}

static void put_u32(struct feature_view *view, const char *label)
{
	outline_number(view->outline, label, (int32_t)cursor_u32(&view->cursor));
}

static void show_string(struct feature_view *view)
{
	put_string(view, view->label);
}

static void show_presence(struct feature_view *view)
{
	outline_flag(view->outline, view->label, true);
}

static void show_number(struct feature_view *view)
{
	outline_count(view->outline, view->label, cursor_u64(&view->cursor));
}

static void show_cpu_counts(struct feature_view *view)
{
	uint32_t available = cursor_u32(&view->cursor);

	put_u32(view, "nrcpus online");
	outline_count(view->outline, "nrcpus avail", available);
}

static void show_memory(struct feature_view *view)
{
	outline_amount(view->outline, view->label, cursor_u64(&view->cursor), "kB");
}

static void show_command_line(struct feature_view *view)
{
	AUTO_BUFFER struct buffer words = {};

	for_each_entry(view, cursor_u32(&view->cursor)) {
		buffer_put_bytes(&words, perf_read_string(&view->cursor));
		buffer_put_byte(&words, '\0');
	}
	outline_words(view->outline, view->label, buffer_view(&words));
}

static void put_strings(struct feature_view *view, const char *label)
{
	outline_open_list(view->outline, label);
	for_each_entry(view, cursor_u32(&view->cursor))
		put_string(view, NULL);
	outline_close_list(view->outline);
}

/* Each later perf appended a part: the CPUs' cores and sockets, then their dies. */
static void show_cpu_topology(struct feature_view *view)
{
	const struct feature *counts = machine_feature(view->machine, PERF_FEATURE_NRCPUS);
	uint32_t cpus = counts && counts->data.size >= 4 ?
				load_u32(counts->data.data, view->cursor.big_endian) :
				0;

	outline_open_group(view->outline, view->label);
	put_strings(view, "sibling sockets");
	put_strings(view, "sibling threads");

	struct cursor ids = cursor_over(cursor_array(&view->cursor, cpus, 8), 0,
					view->cursor.big_endian);

	if (cursor_left(&view->cursor) >= 4 * (1 + (size_t)cpus))
		put_strings(view, "sibling dies");
	outline_open_list(view->outline, "cpus");
	for (uint32_t cpu = 0; cursor_left(&ids); cpu++) {
		outline_open_group(view->outline, NULL);
		outline_count(view->outline, "cpu", cpu);
		outline_number(view->outline, "core", (int32_t)cursor_u32(&ids));
		if (cursor_left(&view->cursor) >= 4)
			put_u32(view, "die");
		outline_number(view->outline, "socket", (int32_t)cursor_u32(&ids));
		outline_close_group(view->outline);
	}
	outline_close_list(view->outline);
	outline_close_group(view->outline);
}

static void put_list(struct feature_view *view, uint64_t count,
		     void (*put_entry)(struct feature_view *view))
{
	outline_open_list(view->outline, view->label);
	for_each_entry(view, count) {
		outline_open_group(view->outline, NULL);
		put_entry(view);
		outline_close_group(view->outline);
	}
	outline_close_list(view->outline);
}

static void put_numa_node(struct feature_view *view)
{
	put_u32(view, "node");
	outline_amount(view->outline, "total memory", cursor_u64(&view->cursor), "kB");
	outline_amount(view->outline, "free memory", cursor_u64(&view->cursor), "kB");
	put_string(view, "cpus");
}

static void put_pmu(struct feature_view *view)
{
	uint32_t type = cursor_u32(&view->cursor);

	put_string(view, "name");
	outline_count(view->outline, "type", type);
}

static void put_group(struct feature_view *view)
{
	put_string(view, "name");
	put_u32(view, "leader");
	put_u32(view, "members");
}

static void put_hybrid_pmu(struct feature_view *view)
{
	put_string(view, "name");
	put_string(view, "cpus");
}

static void put_capability(struct feature_view *view)
{
	put_string(view, "name");
	put_string(view, "value");
}

static void put_pmu_capabilities(struct feature_view *view)
{
	struct feature_view inner = *view;

	inner.label = "capabilities";
	put_list(&inner, cursor_u32(&inner.cursor), put_capability);
	view->cursor = inner.cursor;
	put_string(view, "name");
}

static void put_cache(struct feature_view *view)
{
	put_u32(view, "level");
	put_u32(view, "line size");
	put_u32(view, "sets");
	put_u32(view, "ways");
	put_string(view, "type");
	put_string(view, "size");
	put_string(view, "cpus");
}

static void show_caches(struct feature_view *view)
{
	cursor_skip(&view->cursor, 4); /* version */
	put_list(view, cursor_u32(&view->cursor), put_cache);
}

static void put_memory_node(struct feature_view *view)
{
	uint64_t blocks = 0;

	outline_count(view->outline, "node", cursor_u64(&view->cursor));
	cursor_skip(&view->cursor, 8); /* the size of the bitmap, which repeats it */
	for_each_entry(view, (cursor_u64(&view->cursor) + 63) / 64)
		blocks += (uint64_t)__builtin_popcountll(cursor_u64(&view->cursor));
	outline_count(view->outline, "blocks", blocks);
}

static void show_memory_topology(struct feature_view *view)
{
	cursor_skip(&view->cursor, 8); /* version */
	outline_amount(view->outline, "memory block size", cursor_u64(&view->cursor), "bytes");
	put_list(view, cursor_u64(&view->cursor), put_memory_node);
}

static void show_compression(struct feature_view *view)
{
	cursor_skip(&view->cursor, 8); /* version, and type: only zstd exists */
	outline_open_group(view->outline, view->label);
	put_u32(view, "level");
	put_u32(view, "ratio");
	outline_close_group(view->outline);
}

static const struct feature_row {
	enum perf_feature kind;
	const char *label;
	void (*show)(struct feature_view *view);
	void (*put_entry)(struct feature_view *view); /* instead, of a list with a 32-bit count */
	bool always;
} rows[] = {
	{ PERF_FEATURE_VERSION, "perf version", show_string, .always = true },
	{ PERF_FEATURE_CPUDESC, "cpudesc", show_string, .always = true },
	{ PERF_FEATURE_CPUID, "cpuid", show_string, .always = true },
	{ PERF_FEATURE_NRCPUS, "nrcpus", show_cpu_counts, .always = true },
	{ PERF_FEATURE_TOTAL_MEM, "total memory", show_memory, .always = true },
	{ PERF_FEATURE_CMDLINE, "cmdline", show_command_line, .always = true },
	{ PERF_FEATURE_STAT, "perf stat record", show_presence, .always = true },
	{ PERF_FEATURE_CPU_TOPOLOGY, "cpu topology", show_cpu_topology },
	{ PERF_FEATURE_NUMA_TOPOLOGY, "numa topology", .put_entry = put_numa_node },
	{ PERF_FEATURE_HYBRID_TOPOLOGY, "hybrid topology", .put_entry = put_hybrid_pmu },
	{ PERF_FEATURE_MEM_TOPOLOGY, "memory topology", show_memory_topology },
	{ PERF_FEATURE_CACHE, "caches", show_caches },
	{ PERF_FEATURE_PMU_MAPPINGS, "pmu mappings", .put_entry = put_pmu },
	{ PERF_FEATURE_CPU_PMU_CAPS, "cpu pmu capabilities", .put_entry = put_capability },
	{ PERF_FEATURE_PMU_CAPS, "pmu capabilities", .put_entry = put_pmu_capabilities },
	{ PERF_FEATURE_GROUP_DESC, "groups", .put_entry = put_group },
	{ PERF_FEATURE_BRANCH_STACK, "branch stacks", show_presence },
	{ PERF_FEATURE_AUXTRACE, "aux data", show_presence },
	{ PERF_FEATURE_CLOCKID, "clock resolution", show_number },
	{ PERF_FEATURE_DIR_FORMAT, "directory format", show_number },
	{ PERF_FEATURE_COMPRESSED, "compression", show_compression },
};

void info_put_features(struct outline *outline, const struct machine *machine, bool all)
{
	for (const struct feature_row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		const struct feature *feature = machine_feature(machine, row->kind);

		if (!feature || !(all || row->always))
			continue;

		struct feature_view view = { outline, machine, row->label,
					     cursor_over(feature->data, 0, machine->big_endian) };

		if (row->show)
			row->show(&view);
		else
			put_list(&view, cursor_u32(&view.cursor), row->put_entry);
	}
	if (!all || !machine->features.count)
		return;

	AUTO_BUFFER struct buffer sizes = {};

	vector_for_each(feature, &machine->features)
		buffer_printf(&sizes, "%s%" PRIu64 ":%zu", sizes.size ? " " : "", feature->kind,
			      feature->data.size);
	outline_bytes(outline, "feature sizes", buffer_view(&sizes));
}
