/* Samples that read counters. */
#include "formats/perf/group.h"

#define INHERITS (1 << 1)

void group_reads_deinit(struct group_reads *reads)
{
	table_deinit(&reads->counts);
}

static bool read_member(const struct record *record, uint64_t member, uint64_t *value, uint64_t *id)
{
	uint64_t format = record->event->attr.read_format;
	uint64_t times = !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
			 !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	struct cursor words = cursor_over(record->sample.read, 0, false);

	if (format & PERF_FORMAT_GROUP)
		cursor_array(&words, 1 + times + member * (format & PERF_FORMAT_LOST ? 3 : 2), 8);
	else if (member)
		return false;
	*value = cursor_u64(&words);
	cursor_array(&words, format & PERF_FORMAT_GROUP ? 0 : times, 8);
	*id = cursor_u64(&words);
	return !words.failed;
}

bool group_reads_next(struct group_reads *reads, struct perf_session *session,
		      struct record *record)
{
	bool per_thread = (record->event->attr.flags & INHERITS) && record->thread;
	uint64_t value, id;

	while (read_member(record, reads->member++, &value, &id)) {
		struct event *event = perf_session_event_by_id(session, id);
		const uint64_t key[] = { id, per_thread ? (uint64_t)record->thread->tid : 0 };

		if (!event)
			continue;

		uint32_t row = table_intern(&reads->counts, &key);
		uint64_t before = reads->counts.rows[row].value;

		reads->counts.rows[row].value = value;
		if (value == before)
			continue;
		record->event = event;
		record->sample.fields |= BIT(SAMPLE_PERIOD);
		/* A thread that takes over an ID starts from nothing. */
		record->sample.period = value > before ? value - before : value;
		sample_set_number(&record->sample, SAMPLE_ID, id);
		return true;
	}
	reads->member = 0;
	return false;
}
