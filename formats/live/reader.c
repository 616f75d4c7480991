/* The running kernel as a source of records. */
#include "formats/live/reader.h"

#include "formats/live/host.h"
#include "lib/record/existing.h"

#define FILES_MAX 65536

void live_reader_init(struct live_reader *reader, struct model *model, struct recorder *recorder,
		      struct bytes arguments)
{
	*reader = (struct live_reader){ .recorder = recorder, .order.session = &reader->session };
	perf_session_init(&reader->session, model, __BYTE_ORDER == __BIG_ENDIAN);
	host_add_features(&reader->session, arguments);
}

void live_reader_deinit(struct live_reader *reader)
{
	vector_for_each(ring, &reader->rings) {
		buffer_deinit(&ring->taken[0]);
		buffer_deinit(&ring->taken[1]);
	}
	vector_for_each(record, &reader->queue)
		free(*record);
	vector_deinit(&reader->rings);
	vector_deinit(&reader->queue);
	buffer_deinit(&reader->existing);
	table_deinit(&reader->files);
	group_reads_deinit(&reader->groups);
	perf_order_deinit(&reader->order);
	perf_session_deinit(&reader->session);
}

struct error *live_reader_add_event(struct live_reader *reader,
				    const struct counter_request *request, struct event **event)
{
	TRY(recorder_open(reader->recorder, request));

	const struct counter *counter = &vector_last(&reader->recorder->counters);
	bool was_narrowed = counter->attr.exclude_kernel != request->attr.exclude_kernel;
	AUTO_FREE char *name = xasprintf("%s%s", request->name, was_narrowed ? ":u" : "");

	*event = perf_session_add_event(
		&reader->session, bytes_of(&counter->attr, sizeof(counter->attr)),
		bytes_of(counter->ids.items, counter->ids.count * sizeof(uint64_t)));
	event_set_name(*event, bytes_of_string(name));
	return NULL;
}

const struct counter *live_reader_counter(const struct live_reader *reader,
					  const struct event *event)
{
	size_t index = 0;

	while (reader->session.events.items[index] != event)
		index++;
	return &reader->recorder->counters.items[index];
}

void live_reader_queue(struct live_reader *reader, const struct record *record)
{
	struct record *copy = record_clone(record);

	copy->machine = reader->session.machine;
	vector_push(&reader->queue, copy);
}

void live_reader_queue_lost(struct live_reader *reader, uint64_t count)
{
	if (count)
		live_reader_queue(reader, &(struct record){ .type = RECORD_LOST,
							    .has_time = reader->time,
							    .time = reader->time,
							    .lost.count = count });
}

static void queue_perf(struct live_reader *reader, uint64_t kind, const struct buffer *body)
{
	live_reader_queue(reader, &(struct record){ .type = RECORD_PERF,
						    .perf = { kind, buffer_view(body) } });
}

/* Adds to the header what is known only once the rings are mapped, and queues it. */
static void queue_header(struct live_reader *reader)
{
	struct perf_session *session = &reader->session;
	const struct recorder *recorder = reader->recorder;
	AUTO_BUFFER struct buffer clock = {};
	AUTO_BUFFER struct buffer info = {};

	if (recorder->aux_spec)
		recorder_describe_aux(recorder, &clock, &info);
	host_add_clock(session, &recorder->options, buffer_view(&clock));
	host_add_event_features(session, recorder);
	live_reader_queue(reader, &(struct record){ .type = RECORD_MACHINE });
	vector_for_each(feature, &session->machine->features)
		live_reader_queue(reader,
				  &(struct record){ .type = RECORD_FEATURE, .feature = *feature });
	vector_for_each(event, &session->events)
		live_reader_queue(reader,
				  &(struct record){ .type = RECORD_EVENT, .event = *event });
	if (clock.size)
		queue_perf(reader, PERF_TOOL_TIME_CONV, &clock);
	if (info.size)
		queue_perf(reader, PERF_TOOL_AUXTRACE_INFO, &info);
}

struct error *live_reader_start(struct live_reader *reader)
{
	struct counter_request sidebands[RECORDER_SIDEBANDS_MAX];
	size_t count = recorder_sideband_requests(reader->recorder, sidebands);
	struct event *event;

	for (size_t i = 0; i < count; i++)
		TRY(live_reader_add_event(reader, &sidebands[i], &event));
	TRY(recorder_start(reader->recorder, &reader->existing));
	queue_header(reader);
	return NULL;
}

/* The kernel gives a build ID only if its page is in memory, and /proc gives none. */
static void identify_file(struct live_reader *reader, struct record_mmap *mmap)
{
	struct object_identity identity = mmap->object->identity;
	struct live_file_key key = { identity.major, identity.minor, identity.inode,
				     identity.inode_generation };

	if (identity.kind != OBJECT_FILE || identity.build_id.size)
		return;
	if (reader->files.count >= FILES_MAX)
		table_deinit(&reader->files);

	uint32_t known = reader->files.count, row = table_intern(&reader->files, &key);

	if (row > known)
		reader->files.rows[row].build_id = existing_build_id(mmap->owner->pid, &identity);
	identity.build_id = reader->files.rows[row].build_id;
	mmap->object = model_intern_object(reader->session.model, &identity);
}

/* A thread is looked up only now, since a reset may have freed it while the record waited. */
static void name_aux_owner(struct live_reader *reader, struct record *record)
{
	const struct recorder_ring *ring = &reader->recorder->rings.items[record->aux_data.queue];

	record->has_cpu = ring->cpu >= 0;
	if (record->has_cpu)
		record->cpu = (uint32_t)ring->cpu;
	else
		record->thread = model_intern_thread(reader->session.model, record->machine, -1,
						     ring->tid);
}

static bool dequeue(struct live_reader *reader, struct record *record)
{
	if (reader->dequeued < reader->queue.count) {
		*record = *reader->queue.items[reader->dequeued++];
		if (record->type == RECORD_AUX_DATA)
			name_aux_owner(reader, record);
		return true;
	}
	while (reader->queue.count)
		free(vector_pop(&reader->queue));
	reader->dequeued = 0;
	return false;
}

/* It is empty if a round is needed first. */
static struct perf_raw take_raw(struct live_reader *reader)
{
	struct perf_raw raw = {};

	if (unlikely(reader->unfinished.bytes.size))
		return reader->unfinished;
	if (unlikely(reader->existing_at < reader->existing.size)) {
		raw.bytes.data = reader->existing.data + reader->existing_at;
		raw.bytes.size = perf_record_size(&reader->session, raw.bytes.data);
		reader->existing_at += raw.bytes.size;
	} else if (perf_order_is_ready(&reader->order)) {
		raw = perf_order_take(&reader->order);
	}
	return raw;
}

/* False for a sample that reads a group, once each member has had its turn. */
static bool stands_for_record(struct live_reader *reader, struct perf_raw raw,
			      struct record *record)
{
	if (likely(record->type != RECORD_SAMPLE || !sample_reads_group(record)))
		return true;

	bool has_member = group_reads_next(&reader->groups, &reader->session, record);

	reader->unfinished = has_member ? raw : (struct perf_raw){};
	return has_member;
}

struct error *live_reader_next(struct live_reader *reader, struct record *record)
{
	struct perf_raw raw;

	if (unlikely(reader->queue.count) && dequeue(reader, record))
		return NULL;
	do {
		raw = take_raw(reader);
		if (!raw.bytes.size) {
			record->type = RECORD_END;
			return NULL;
		}
		TRY(perf_decode(&reader->session, raw, record));
	} while (!stands_for_record(reader, raw, record));
	record->late = record->has_time && record->time < reader->time;
	reader->time = max(reader->time, record->time);
	if (unlikely(record->type == RECORD_MMAP))
		identify_file(reader, &record->mmap);
	else if (unlikely(record->type == RECORD_LOST) && !record->lost.samples_only)
		reader->lost += record->lost.count;
	return NULL;
}

static void collect_aux(struct live_reader *reader, size_t index)
{
	const struct recorder *recorder = reader->recorder;
	struct ring *ring = &recorder->rings.items[index].ring;
	AUTO_BUFFER struct buffer data = {};
	struct record record = { .type = RECORD_AUX_DATA };

	if (!ring->aux)
		return;
	record.aux_data.queue = index;
	record.aux_data.reference = aux_read_counter();
	record.aux_data.offset =
		recorder->options.takes_snapshots ?
			ring_snapshot_aux(ring, recorder->aux_spec->aux->snapshots_overlap, &data) :
			ring_take_aux(ring, &data);
	record.aux_data.data = buffer_view(&data);
	if (data.size)
		live_reader_queue(reader, &record);
}

static struct error *collect(struct live_reader *reader, size_t index, bool with_aux)
{
	struct live_rounds *rounds = &reader->rings.items[index];
	struct buffer *taken = &rounds->taken[reader->rounds % 2];

	taken->size = 0;
	ring_take(&reader->recorder->rings.items[index].ring, taken);
	/* Second, so that the bytes which a PERF_RECORD_AUX announces come before it. */
	if (with_aux)
		collect_aux(reader, index);
	for (size_t at = 0; at < taken->size;) {
		const uint8_t *start = taken->data + at;
		struct perf_raw raw = { bytes_of(start,
						 perf_record_size(&reader->session, start)) };

		/* A record that has no time keeps its place in its ring. */
		rounds->time = perf_record_time(&reader->session, raw.bytes) ?: rounds->time;
		TRY(perf_order_add(&reader->order, raw, rounds->time, false));
		at += raw.bytes.size;
	}
	return NULL;
}

static struct error *collect_all(struct live_reader *reader, bool with_aux)
{
	while (reader->rings.count < reader->recorder->rings.count)
		vector_push(&reader->rings, (struct live_rounds){});
	for (size_t i = 0; i < reader->rings.count; i++)
		TRY(collect(reader, i, with_aux));
	reader->rounds++;
	perf_order_end_round(&reader->order);
	return NULL;
}

struct error *live_reader_round(struct live_reader *reader, int fd)
{
	bool with_aux = !reader->recorder->options.takes_snapshots;

	recorder_wait(reader->recorder, fd);
	TRY(collect_all(reader, with_aux));
	if (with_aux && reader->queue.count)
		recorder_enable_aux(reader->recorder, true);
	return NULL;
}

void live_reader_snapshot(struct live_reader *reader)
{
	recorder_enable_aux(reader->recorder, false);
	for (size_t i = 0; i < reader->recorder->rings.count; i++)
		collect_aux(reader, i);
	recorder_enable_aux(reader->recorder, true);
}

struct error *live_reader_stop(struct live_reader *reader)
{
	recorder_stop(reader->recorder);
	TRY(collect_all(reader, true));
	perf_order_drain(&reader->order);
	return NULL;
}

void live_reader_settle_losses(struct live_reader *reader)
{
	uint64_t lost = recorder_lost(reader->recorder);

	live_reader_queue_lost(reader, lost - min(lost, reader->lost));
	reader->lost = lost;
}
