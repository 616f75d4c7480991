/* Reads perf.data, in file or pipe mode, and gives its records in time order. */
#include "formats/perf/reader.h"

#include "formats/perf/features.h"
#include "formats/perf/header.h"
#include "formats/perf/order.h"

#define AUX_PIECE_SIZE MIB(1)
#define EVENT_UPDATE_NAME 2

struct perf_reader {
	struct reader reader;
	struct source *source;
	struct perf_session session;
	struct perf_order order;
	uint64_t data_end; /* UINT64_MAX in pipe mode */
	bool scanned; /* all records have been seen */
	struct error *damage; /* to report after the last whole record */

	struct perf_raw next; /* its turn has come */
	struct record aux; /* the last piece of AUX data; more follow while some is remaining */
	int32_t aux_tid;
	uint64_t time; /* the newest given out */

	/* How much of the session the caller has been told of. */
	bool machine_told, all_told;
	size_t features_told, events_told;
};

bool perf_recognize(struct bytes start)
{
	size_t size = min(start.size, PERF_MAGIC_SIZE);

	return size && (!memcmp(start.data, PERF_MAGIC, size) ||
			!memcmp(start.data, PERF_MAGIC_SWAPPED, size) ||
			!memcmp(start.data, PERF_MAGIC_OLD, size));
}

/* Takes the next `size` bytes of the data. They are valid until more are taken. */
static ALWAYS_INLINE struct error *take(struct perf_reader *reader, uint64_t size,
					struct bytes *bytes)
{
	struct source *source = reader->source;

	TRY(source_need(source, size));
	if (unlikely(source_window(source).size < size || size > reader->data_end - source->offset))
		return error_damaged(source->offset, "the recording is cut short inside a record "
						     "(trace-cat --salvage keeps what is whole)");
	*bytes = bytes_of(source->at, size);
	source_skip(source, size);
	return NULL;
}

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

static void update_event(struct perf_session *session, struct cursor *body)
{
	uint64_t what = cursor_u64(body);
	struct event *event = perf_session_event_by_id(session, cursor_u64(body));

	if (event && what == EVENT_UPDATE_NAME && !event->name[0])
		event_set_name(event, bytes_until_nul(cursor_rest(body)));
}

static struct error *begin_aux(struct perf_reader *reader, struct cursor *body)
{
	struct record *aux = &reader->aux;

	*aux = (struct record){ .type = RECORD_AUX_DATA, .machine = reader->session.machine };
	aux->aux_data.remaining = cursor_u64(body);
	aux->aux_data.offset = cursor_u64(body);
	aux->aux_data.reference = cursor_u64(body);
	aux->aux_data.queue = cursor_u32(body);
	reader->aux_tid = (int32_t)cursor_u32(body);

	uint32_t cpu = cursor_u32(body);

	aux->has_cpu = cpu != UINT32_MAX;
	aux->cpu = aux->has_cpu ? cpu : 0;
	if (body->failed)
		aux->aux_data.remaining = 0;
	return cursor_check(body, "AUX record");
}

static struct error *next_aux_piece(struct perf_reader *reader, struct record *record)
{
	struct record_aux_data *piece = &reader->aux.aux_data;

	piece->offset += piece->data.size;
	TRY(take(reader, min(piece->remaining, AUX_PIECE_SIZE), &piece->data));
	piece->remaining -= piece->data.size;
	*record = reader->aux;
	/* perf's record has no pid. */
	if (reader->aux_tid != -1)
		record->thread = model_intern_thread(reader->session.model, record->machine, -1,
						     reader->aux_tid);
	return NULL;
}

/* Acts on a record that describes the recording, and makes any other the next. */
static struct error *scan_tool_record(struct perf_reader *reader, struct perf_raw raw)
{
	struct perf_session *session = &reader->session;
	struct cursor body = perf_record_body(session, raw);
	struct feature feature = { .kind = PERF_FEATURE_TRACING_DATA };

	switch (perf_record_type(session, raw.bytes)) {
	case PERF_TOOL_FINISHED_ROUND: perf_order_end_round(&reader->order); return NULL;
	case PERF_TOOL_FINISHED_INIT: return NULL;
	case PERF_TOOL_AUXTRACE: return begin_aux(reader, &body);
	case PERF_TOOL_BUILD_ID:
		body.at = raw.bytes.data;
		perf_add_build_id(session, &body);
		return NULL;
	case PERF_TOOL_ATTR: reader->all_told = false; return add_attr(session, &body);
	case PERF_TOOL_TRACING_DATA: TRY(take(reader, cursor_u32(&body), &feature.data)); break;
	case PERF_TOOL_FEATURE:
		feature.kind = cursor_u64(&body);
		feature.data = cursor_rest(&body);
		break;
	case PERF_TOOL_COMPRESSED:
	case PERF_TOOL_COMPRESSED2:
		return error_new("recordings made with perf record -z cannot be read");
	case PERF_TOOL_EVENT_UPDATE:
		update_event(session, &body);
		reader->next = raw;
		return NULL;
	default: reader->next = raw; return NULL;
	}
	reader->all_told = false;
	perf_add_feature(session, &feature);
	return NULL;
}

/* Looks at one record of the input: queues it, acts on it, or makes it the next. */
static struct error *scan(struct perf_reader *reader)
{
	struct perf_session *session = &reader->session;
	struct source *source = reader->source;
	struct perf_raw raw = { .offset = source->offset };

	TRY(source_need(source, PERF_RECORD_HEADER_SIZE));
	if (source->offset == reader->data_end || !source_window(source).size) {
		reader->scanned = true;
		return NULL;
	}

	size_t size = source_window(source).size < PERF_RECORD_HEADER_SIZE ?
			      PERF_RECORD_HEADER_SIZE :
			      perf_record_size(session, source->at);

	if (size < PERF_RECORD_HEADER_SIZE)
		return error_damaged(raw.offset, "a record is shorter than its header");
	TRY(take(reader, size, &raw.bytes));
	if (perf_record_type(session, raw.bytes) >= PERF_TOOL_FIRST)
		return scan_tool_record(reader, raw);

	uint64_t time = perf_record_time(session, raw.bytes);

	if (time)
		return perf_order_add(&reader->order, raw, time, !source->map.size);
	reader->next = raw;
	return NULL;
}

static void end_scan(struct perf_reader *reader, struct error *damage)
{
	reader->scanned = true;
	reader->aux.aux_data.remaining = 0;
	perf_order_drain(&reader->order);
	if (damage) {
		error_free(reader->damage);
		reader->damage = damage;
	}
}

/* Goes on until a record or a piece of AUX data is next, or nothing is left. */
static void advance(struct perf_reader *reader)
{
	while (!reader->next.bytes.size && !reader->aux.aux_data.remaining) {
		if (perf_order_is_ready(&reader->order)) {
			reader->next = perf_order_take(&reader->order);
			source_revisit(reader->source, reader->next.bytes);
			return;
		}
		if (reader->scanned)
			return;

		struct error *damage = scan(reader);

		if (damage || reader->scanned)
			end_scan(reader, damage);
	}
}

/* In pipe mode the header comes bit by bit, so it is told only when a record must follow. */
static bool tell(struct perf_reader *reader, struct record *record)
{
	struct perf_session *session = &reader->session;

	*record = (struct record){ .machine = session->machine };
	if (!reader->machine_told) {
		reader->machine_told = true;
		record->type = RECORD_MACHINE;
	} else if (reader->features_told < session->machine->features.count) {
		record->type = RECORD_FEATURE;
		record->feature = session->machine->features.items[reader->features_told++];
	} else if (reader->events_told < session->events.count) {
		if (!reader->events_told || !session->events.items[reader->events_told]->name[0])
			perf_describe_events(session);
		record->type = RECORD_EVENT;
		record->event = session->events.items[reader->events_told++];
	} else {
		reader->all_told = true;
	}
	return !reader->all_told;
}

static struct error *perf_next(struct reader *base, struct record *record)
{
	struct perf_reader *reader = container_of(base, struct perf_reader, reader);

	advance(reader);
	if (unlikely(!reader->all_told) && tell(reader, record))
		return NULL;
	if (unlikely(reader->aux.aux_data.remaining)) {
		struct error *damage = next_aux_piece(reader, record);

		if (!damage)
			return NULL;
		end_scan(reader, damage);
		advance(reader);
	}
	if (!reader->next.bytes.size) {
		*record = (struct record){ .type = RECORD_END };
		return TAKE(reader->damage);
	}
	TRY(perf_decode(&reader->session, reader->next, record));
	reader->next.bytes.size = 0;
	record->late = record->has_time && record->time < reader->time;
	reader->time = max(reader->time, record->time);
	return NULL;
}

static void perf_destroy(struct reader *base)
{
	struct perf_reader *reader = container_of(base, struct perf_reader, reader);

	perf_order_deinit(&reader->order);
	perf_session_deinit(&reader->session);
	error_free(reader->damage);
	free(reader);
}

static struct error *enter_file(struct perf_reader *reader)
{
	struct source *source = reader->source;
	struct perf_data_section data;

	/* What describes the records comes after them, so a pipe has to be kept. */
	TRY(source_spool(source));
	TRY(perf_read_file_header(&reader->session, source->map, &data));
	reader->damage = data.damage;
	reader->data_end = data.end;
	source->at += data.start;
	source->offset = data.start;
	return NULL;
}

struct error *perf_reader_create(struct model *model, struct source *source, struct reader **result)
{
	TRY(source_need(source, PERF_PIPE_HEADER_SIZE));
	if (source_window(source).size < PERF_PIPE_HEADER_SIZE)
		return error_damaged(source_window(source).size,
				     "the recording is cut short in its header");

	/* The header is small, which tells its byte order even after the old magic. */
	bool big_endian = load_le64(source->at + PERF_MAGIC_SIZE) > UINT32_MAX;
	struct perf_reader *reader = xnew(struct perf_reader);
	struct error *error = NULL;

	reader->reader = (struct reader){ perf_next, perf_destroy };
	reader->source = source;
	reader->data_end = UINT64_MAX;
	reader->order.session = &reader->session;
	perf_session_init(&reader->session, model, big_endian);
	if (load_u64(source->at + PERF_MAGIC_SIZE, big_endian) == PERF_PIPE_HEADER_SIZE)
		source_skip(source, PERF_PIPE_HEADER_SIZE);
	else
		error = enter_file(reader);
	if (error)
		perf_destroy(&reader->reader);
	else
		*result = &reader->reader;
	return error;
}
