/* Records that describe the recording itself. */
#include "formats/perf/preamble.h"

#include "formats/perf/features.h"

#define ID_ENTRY_SIZE 32
#define JOINED_SIZE_MAX MIB(64)

static struct error *add_attr(struct perf_session *session, struct cursor *body)
{
	struct cursor ahead = *body;

	cursor_skip(&ahead, 4);

	uint32_t size = cursor_u32(&ahead);
	struct bytes attr = cursor_bytes(body, size ? size : PERF_ATTR_SIZE_VER0);

	if (!body->failed)
		perf_session_add_event(session, attr, cursor_rest(body));
	return cursor_check(body, "event attributes");
}

static enum preamble_result update_event(struct perf_session *session, struct cursor *body)
{
	if (cursor_u64(body) != PERF_EVENT_UPDATE_NAME)
		return PREAMBLE_PASSED;

	struct event *event = perf_session_event_by_id(session, cursor_u64(body));

	if (event && !event->name[0])
		event_set_name(event, bytes_until_nul(cursor_rest(body)));
	return PREAMBLE_TAKEN;
}

/* After perf inject --guest-data, a second array says which guest and virtual CPU an ID is of. */
static void index_ids(struct perf_session *session, struct cursor *body)
{
	struct cursor entries = cursor_over(cursor_array(body, cursor_u64(body), ID_ENTRY_SIZE), 0,
					    body->big_endian);

	while (cursor_left(&entries) && cursor_left(body)) {
		uint64_t id = cursor_u64(&entries);
		int32_t machine_pid = (int32_t)cursor_u64(body), vcpu = (int32_t)cursor_u64(body);
		uint32_t row = table_find(&session->ids, &id);

		cursor_skip(&entries, ID_ENTRY_SIZE - 8);
		if (!row || machine_pid <= 0)
			continue;
		session->ids.rows[row].machine_pid = machine_pid;
		session->ids.rows[row].vcpu = vcpu;
		session->has_guest_ids = true;
	}
}

static void add_simpleperf_ids(struct perf_session *session, struct cursor *body)
{
	for (uint64_t left = cursor_u64(body); left && !body->failed; left--) {
		uint64_t index = cursor_u64(body), id = cursor_u64(body);

		if (index < session->events.count && !body->failed)
			perf_session_add_id(session, session->events.items[index], id);
	}
}

/* Its other records hold names and the results of its own unwinder. */
static enum preamble_result read_simpleperf(struct perf_session *session, struct buffer *joined,
					    struct perf_raw raw)
{
	if (perf_record_type(session, raw.bytes) == SIMPLEPERF_SPLIT_END &&
	    joined->size >= PERF_RECORD_HEADER_SIZE) {
		raw.bytes = buffer_view(joined);
		joined->size = 0;
		if (perf_record_type(session, raw.bytes) == SIMPLEPERF_SPLIT)
			return PREAMBLE_TAKEN;
	}

	struct cursor body = perf_record_body(session, raw);
	struct feature feature = { .kind = PERF_FEATURE_TRACING_DATA };

	switch (perf_record_type(session, raw.bytes)) {
	case SIMPLEPERF_SPLIT:
		if (joined->size < JOINED_SIZE_MAX)
			buffer_put_bytes(joined, cursor_rest(&body));
		break;
	case SIMPLEPERF_EVENT_ID: add_simpleperf_ids(session, &body); break;
	case SIMPLEPERF_TRACING_DATA:
		feature.data = cursor_bytes(&body, cursor_u32(&body));
		perf_add_feature(session, &feature);
		return PREAMBLE_CHANGED;
	default: break;
	}
	return PREAMBLE_TAKEN;
}

struct error *perf_read_preamble(struct perf_session *session, struct perf_part *part,
				 struct buffer *joined, struct perf_raw raw,
				 enum preamble_result *result)
{
	struct cursor body = perf_record_body(session, raw);
	struct feature feature = { .kind = PERF_FEATURE_TRACING_DATA };
	uint32_t type = perf_record_type(session, raw.bytes);

	*result = PREAMBLE_PASSED;
	switch (type) {
	case PERF_TOOL_EVENT_UPDATE: *result = update_event(session, &body); return NULL;
	case PERF_TOOL_ID_INDEX: index_ids(session, &body); return NULL;
	case PERF_TOOL_EVENT_TYPE:
	case PERF_TOOL_FINISHED_INIT: *result = PREAMBLE_TAKEN; return NULL;
	case PERF_TOOL_BUILD_ID:
		body.at = raw.bytes.data;
		perf_add_build_id(session, &body);
		*result = PREAMBLE_TAKEN;
		return NULL;
	case PERF_TOOL_ATTR: *result = PREAMBLE_CHANGED; return add_attr(session, &body);
	case PERF_TOOL_TRACING_DATA:
		if (part->zstd)
			return error_damaged(raw.offset, "tracing data follows compressed records");
		TRY(perf_part_take(part, cursor_u32(&body), &feature.data));
		break;
	case PERF_TOOL_FEATURE:
		feature.kind = cursor_u64(&body);
		feature.data = cursor_rest(&body);
		break;
	default:
		if (type >= SIMPLEPERF_FIRST && type <= SIMPLEPERF_LAST)
			*result = read_simpleperf(session, joined, raw);
		return NULL;
	}
	perf_add_feature(session, &feature);
	*result = PREAMBLE_CHANGED;
	return NULL;
}
