/* Events from perf_event_attr, and the names of those that a recording leaves out. */
#include <inttypes.h>

#include "formats/perf/session.h"

void perf_session_add_id(struct perf_session *session, struct event *event, uint64_t id)
{
	uint32_t row = table_intern(&session->ids, &id);

	if (session->ids.rows[row].event != event)
		vector_push(&event->ids, id);
	session->ids.rows[row].event = event;
}

struct event *perf_session_add_event(struct perf_session *session, struct bytes attr,
				     struct bytes ids)
{
	struct event *event = model_add_event(session->model, session->machine);
	bool big_endian = session->machine->big_endian;
	AUTO_BUFFER struct buffer copy = {};

	buffer_put_bytes(&copy, attr);
	if (big_endian)
		perf_swap_attr(&copy, false);
	event_set_attr(event, buffer_view(&copy));
	for (size_t at = 0; at + 8 <= ids.size; at += 8)
		perf_session_add_id(session, event, load_u64(ids.data + at, big_endian));
	session->defers_chains |= (event->attr.flags & PERF_ATTR_DEFERS_CHAINS) != 0;
	if (!session->events.count)
		session->time_offset = perf_time_offset(event);
	else if (session->time_offset != perf_time_offset(event))
		session->time_offset = 0;
	vector_push(&session->events, event);
	return event;
}

/* "L1-dcache-load-misses", or NULL. */
static char *cache_name(uint64_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	uint8_t cache = (uint8_t)config, access = (uint8_t)(config >> 8),
		misses = (uint8_t)(config >> 16);

	if (cache >= ARRAY_SIZE(caches) || access >= ARRAY_SIZE(accesses) || misses > 1)
		return NULL;
	return xasprintf("%s-%s", caches[cache], accesses[access][misses]);
}

/* The letters that follow a name: ":u", ":ppp"... */
static void put_modifiers(uint64_t flags, struct buffer *name)
{
	bool excludes = flags & (EVENT_EXCLUDE_USER | EVENT_EXCLUDE_KERNEL | EVENT_EXCLUDE_HV);
	size_t start = name->size;

	buffer_put_byte(name, ':');
	if (excludes)
		buffer_printf(name, "%s%s%s", flags & EVENT_EXCLUDE_KERNEL ? "" : "k",
			      flags & EVENT_EXCLUDE_USER ? "" : "u",
			      flags & EVENT_EXCLUDE_HV ? "" : "h");
	buffer_fill(name, 'p', (flags & EVENT_PRECISE_IP) >> __builtin_ctz(EVENT_PRECISE_IP));
	/* perf names the host and the guest only where its other modifiers would not imply them. */
	if ((flags & EVENT_EXCLUDE_HOST) ||
	    !!(flags & EVENT_EXCLUDE_GUEST) == (name->size > start + 1))
		buffer_printf(name, "%s%s", flags & EVENT_EXCLUDE_HOST ? "" : "H",
			      flags & EVENT_EXCLUDE_GUEST ? "" : "G");
	if (name->size == start + 1)
		name->size = start;
}

static char *default_name(const struct event_attr *attr)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};

	if (attr->type == PERF_TYPE_HARDWARE && attr->config < ARRAY_SIZE(hardware))
		return xstrdup(hardware[attr->config]);
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config < ARRAY_SIZE(software))
		return xstrdup(software[attr->config]);

	char *cache = attr->type == PERF_TYPE_HW_CACHE ? cache_name(attr->config) : NULL;

	if (cache)
		return cache;
	if (attr->type == PERF_TYPE_RAW)
		return xasprintf("raw 0x%" PRIx64, attr->config);
	return xasprintf("type%" PRIu32 "/config=0x%" PRIx64 "/", attr->type, attr->config);
}

void perf_session_name_events(struct perf_session *session)
{
	vector_for_each(event, &session->events) {
		if ((*event)->name[0])
			continue;

		AUTO_FREE char *base = default_name(&(*event)->attr);
		AUTO_BUFFER struct buffer name = {};

		buffer_put_string(&name, base);
		put_modifiers((*event)->attr.flags, &name);
		event_set_name(*event, buffer_view(&name));
	}
}
