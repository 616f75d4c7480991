/* A perf session's life, and finding the event and time of a record without decoding it. */
#include "formats/perf/session.h"

/* The fields before the time in a sample, and after it at the end of any other record. */
#define BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define AFTER_TIME \
	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

void perf_session_init(struct perf_session *session, struct model *model, bool big_endian)
{
	*session = (struct perf_session){ .model = model, .machine = model_add_machine(model) };
	session->machine->big_endian = big_endian;
	session->machine->has_raw_addresses = true;
	session->origin = session->machine;
}

void perf_session_deinit(struct perf_session *session)
{
	vector_deinit(&session->events);
	table_deinit(&session->ids);
	strings_deinit(&session->build_id_paths);
	vector_deinit(&session->build_ids);
	stack_builder_deinit(&session->stack);
	vector_deinit(&session->branches);
	buffer_deinit(&session->words);
	buffer_deinit(&session->chain);
	deferred_chains_deinit(&session->deferred);
}

struct event *perf_session_event_by_id(struct perf_session *session, uint64_t id)
{
	uint32_t *row = &session->id_rows[id % ARRAY_SIZE(session->id_rows)];

	if (unlikely(!*row || session->ids.rows[*row].id != id))
		*row = table_find(&session->ids, &id);
	return *row ? session->ids.rows[*row].event : NULL;
}

/* Of sample fields up to the CPU, and the identifier. Without -mpopcnt the builtin is a call. */
static ALWAYS_INLINE size_t count_bits(uint64_t bits)
{
	const uint64_t in_nibble = 0x4332322132212110;

	return (in_nibble >> 4 * (bits & 15) & 15) + (in_nibble >> 4 * (bits >> 4 & 15) & 15) +
	       !!(bits & PERF_SAMPLE_STREAM_ID) + !!(bits & PERF_SAMPLE_IDENTIFIER);
}

/* The word that follows the fields `before`, in a sample, or precedes those `after`, in others. */
static ALWAYS_INLINE bool peek(const struct perf_session *session, struct bytes record,
			       uint64_t before, uint64_t after, uint64_t *word)
{
	bool is_sample = perf_record_type(session, record) == PERF_RECORD_SAMPLE;
	size_t skipped = 8 * count_bits(is_sample ? before : after);

	if (PERF_RECORD_HEADER_SIZE + skipped + 8 > record.size)
		return false;

	size_t at = is_sample ? PERF_RECORD_HEADER_SIZE + skipped : record.size - skipped - 8;

	*word = load_u64(record.data + at, session->machine->big_endian);
	return true;
}

/* perf gives all events their ID in the same place, so the first event's layout will do. */
static bool has_id(const struct perf_session *session, struct bytes record)
{
	const struct event_attr *attr = &session->events.items[0]->attr;

	return (attr->sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)) &&
	       (perf_record_type(session, record) == PERF_RECORD_SAMPLE ||
		(attr->flags & EVENT_SAMPLE_ID_ALL));
}

static ALWAYS_INLINE bool peek_id(const struct perf_session *session, struct bytes record,
				  uint64_t *id)
{
	uint64_t type = session->events.items[0]->attr.sample_type;

	if (type & PERF_SAMPLE_IDENTIFIER)
		return peek(session, record, 0, 0, id);
	return peek(session, record,
		    type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR),
		    type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU), id);
}

const struct perf_id *perf_record_id(struct perf_session *session, struct bytes record)
{
	uint64_t id;
	uint32_t row = session->events.count && has_id(session, record) &&
				       peek_id(session, record, &id) ?
			       table_find(&session->ids, &id) :
			       0;

	return row ? &session->ids.rows[row] : NULL;
}

struct event *perf_record_event(struct perf_session *session, struct bytes record)
{
	if (!session->events.count)
		return NULL;

	struct event *first = session->events.items[0];
	uint64_t id;

	if (session->events.count == 1 || !has_id(session, record))
		return first;
	if (!peek_id(session, record, &id))
		return NULL;

	struct event *event = perf_session_event_by_id(session, id);

	/* What perf makes up itself has ID 0, and the first event's layout. */
	return event || (id && perf_record_type(session, record) == PERF_RECORD_SAMPLE) ? event :
											  first;
}

size_t perf_time_offset(const struct event *event)
{
	uint64_t type = event->attr.sample_type;

	/* If mappings have no time, sorting the samples would move them away from those. */
	if (!(type & PERF_SAMPLE_TIME) || !(event->attr.flags & EVENT_SAMPLE_ID_ALL))
		return 0;
	return PERF_RECORD_HEADER_SIZE + 8 * count_bits(type & BEFORE_TIME);
}

uint64_t perf_find_time(struct perf_session *session, struct bytes record)
{
	const struct event *event = perf_record_event(session, record);
	uint64_t time;

	if (!event || !perf_time_offset(event))
		return 0;

	uint64_t type = event->attr.sample_type;

	return peek(session, record, type & BEFORE_TIME, type & AFTER_TIME, &time) ? time : 0;
}
