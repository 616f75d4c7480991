/* A perf session's life, and finding the event and time of a record without decoding it. */
#include "formats/perf/session.h"

void perf_session_init(struct perf_session *session, struct model *model, bool big_endian)
{
	*session = (struct perf_session){ .model = model, .machine = model_add_machine(model) };
	session->machine->big_endian = big_endian;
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
}

struct event *perf_session_event_by_id(struct perf_session *session, uint64_t id)
{
	uint32_t row = table_find(&session->ids, &id);

	return row ? session->ids.rows[row].event : NULL;
}

/* Few bits are set, and without -mpopcnt the builtin is a library call. */
static size_t count_bits(uint64_t bits)
{
	size_t count = 0;

	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

/* The word that follows the fields `before`, in a sample, or precedes those `after`, in others. */
static bool peek(const struct perf_session *session, struct bytes record, uint64_t before,
		 uint64_t after, uint64_t *word)
{
	bool is_sample = perf_record_type(session, record) == PERF_RECORD_SAMPLE;
	size_t skipped = 8 * count_bits(is_sample ? before : after);

	if (PERF_RECORD_HEADER_SIZE + skipped + 8 > record.size)
		return false;

	size_t at = is_sample ? PERF_RECORD_HEADER_SIZE + skipped : record.size - skipped - 8;

	*word = load_u64(record.data + at, session->machine->big_endian);
	return true;
}

struct event *perf_record_event(struct perf_session *session, struct bytes record)
{
	if (!session->events.count)
		return NULL;

	/* perf gives all events their ID in the same place. */
	struct event *first = session->events.items[0];
	uint64_t type = first->attr.sample_type, before = 0, after = 0, id;
	bool is_sample = perf_record_type(session, record) == PERF_RECORD_SAMPLE;

	if (session->events.count == 1 || !(type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)) ||
	    (!is_sample && !(first->attr.flags & EVENT_SAMPLE_ID_ALL)))
		return first;
	if (!(type & PERF_SAMPLE_IDENTIFIER)) {
		before = type &
			 (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
		after = type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
	}
	if (!peek(session, record, before, after, &id))
		return NULL;

	struct event *event = perf_session_event_by_id(session, id);

	/* What perf makes up itself has ID 0, and the first event's layout. */
	return event || (id && is_sample) ? event : first;
}

uint64_t perf_record_time(struct perf_session *session, struct bytes record)
{
	const struct event *event = perf_record_event(session, record);
	uint64_t time;

	/* If mappings have no time, sorting the samples would move them away from those. */
	if (!event || !(event->attr.sample_type & PERF_SAMPLE_TIME) ||
	    !(event->attr.flags & EVENT_SAMPLE_ID_ALL))
		return 0;

	uint64_t type = event->attr.sample_type;
	uint64_t before = type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID);
	uint64_t after = type & PERF_SAMPLE_ID_FIELDS &
			 ~(uint64_t)(PERF_SAMPLE_TID | PERF_SAMPLE_TIME);

	return peek(session, record, before, after, &time) && time != UINT64_MAX ? time : 0;
}

uint64_t perf_mirror_bit_fields(uint64_t word, const uint8_t *widths)
{
	uint64_t mirrored = 0;

	/* Single bits follow the listed fields. */
	for (unsigned int at = 0, width; at < 64; at += width) {
		width = *widths ? *widths++ : 1;
		mirrored |= (word >> (64 - at - width) & (BIT(width) - 1)) << at;
	}
	return mirrored;
}
