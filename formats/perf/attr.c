/* Events from perf_event_attr: byte order, and the names of those that a recording leaves out. */
#include <inttypes.h>

#include "formats/perf/session.h"

#define FLAGS_OFFSET 40

static void make_little_endian(struct buffer *attr)
{
	/* The sizes of the members, in order. All later ones have 8 bytes. */
	static const uint8_t sizes[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8,
					 8, 8, 4, 4, 8, 4, 2, 2, 4, 4 };
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };

	for (size_t i = 0, at = 0;; i++) {
		size_t size = i < ARRAY_SIZE(sizes) ? sizes[i] : 8;
		uint8_t *member = attr->data + at;

		if (at + size > attr->size)
			return;
		if (at == FLAGS_OFFSET)
			store_le64(member,
				   perf_mirror_bit_fields(load_u64(member, true), flag_widths));
		else if (size == 8)
			store_le64(member, load_u64(member, true));
		else if (size == 4)
			store_le32(member, load_u32(member, true));
		else
			store_le16(member, load_u16(member, true));
		at += size;
	}
}

struct event *perf_session_add_event(struct perf_session *session, struct bytes attr,
				     struct bytes ids)
{
	struct event *event = model_add_event(session->model, session->machine);
	bool big_endian = session->machine->big_endian;
	AUTO_BUFFER struct buffer copy = {};

	buffer_put_bytes(&copy, attr);
	if (big_endian && copy.size)
		make_little_endian(&copy);
	event_set_attr(event, buffer_view(&copy));
	for (size_t at = 0; at + 8 <= ids.size; at += 8) {
		uint64_t id = load_u64(ids.data + at, big_endian);
		uint32_t row = table_intern(&session->ids, &id);

		session->ids.rows[row].event = event;
		vector_push(&event->ids, id);
	}
	vector_push(&session->events, event);
	return event;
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
	if (attr->type == PERF_TYPE_RAW)
		return xasprintf("raw 0x%" PRIx64, attr->config);
	return xasprintf("type%" PRIu32 "/config=0x%" PRIx64 "/", attr->type, attr->config);
}

void perf_session_name_events(struct perf_session *session)
{
	vector_for_each(event, &session->events) {
		if ((*event)->name[0])
			continue;

		AUTO_FREE char *name = default_name(&(*event)->attr);

		event_set_name(*event, bytes_of_string(name));
	}
}
