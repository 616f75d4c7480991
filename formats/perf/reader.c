/* Reads perf.data, in file or pipe mode, and gives its records in time order. */
#include "formats/perf/reader.h"

#include <inttypes.h>

#include "formats/perf/features.h"
#include "formats/perf/folder.h"
#include "formats/perf/group.h"
#include "formats/perf/header.h"
#include "formats/perf/order.h"
#include "formats/perf/preamble.h"
#include "formats/perf/replaced.h"

#define AUX_PIECE_SIZE MIB(1)
#define FOLDER_RESIDENT_MAX MIB(64)
#define DEFERRED_LOOKAHEAD MIB(64)

struct perf_reader {
	struct reader reader;
	const char *name;
	struct source *source;
	struct perf_session session;
	struct perf_order order;
	struct perf_part part; /* the one that is being scanned */
	struct perf_folder folder;
	size_t files_begun, folder_touched;
	bool ignores_rounds;
	bool scanned; /* all records have been seen */
	struct error *damage; /* to report after the last whole record */

	struct perf_raw next; /* its turn has come */
	struct record aux; /* the last piece of AUX data; more follow while some is remaining */
	int32_t aux_tid;
	uint64_t time; /* the newest given out */
	uint64_t queued; /* bytes of the records that wait their turn */
	struct group_reads groups;
	struct buffer joined;

	/* How much of the session the caller has been told of. */
	bool machine_told, all_told;
	size_t features_told, events_described, events_told;

	bool has_samples, has_counts, has_messages;
	uint64_t unknown_records, stray_samples;
};

bool perf_recognize(struct bytes start)
{
	size_t size = min(start.size, PERF_MAGIC_SIZE);

	return size && (!memcmp(start.data, PERF_MAGIC, size) ||
			!memcmp(start.data, PERF_MAGIC_SWAPPED, size) ||
			!memcmp(start.data, PERF_MAGIC_OLD, size));
}

static struct error *begin_aux(struct perf_reader *reader, struct perf_raw raw)
{
	struct cursor body = perf_record_body(&reader->session, raw);
	struct record *aux = &reader->aux;

	if (reader->part.packed.size || reader->part.has_output)
		return error_damaged(raw.offset, "an AUX record is inside a compressed one");
	*aux = (struct record){ .type = RECORD_AUX_DATA, .machine = reader->session.machine };
	aux->aux_data.remaining = cursor_u64(&body);
	aux->aux_data.offset = cursor_u64(&body);
	aux->aux_data.reference = cursor_u64(&body);
	aux->aux_data.queue = cursor_u32(&body);
	reader->aux_tid = (int32_t)cursor_u32(&body);

	uint32_t cpu = cursor_u32(&body);

	aux->has_cpu = cpu != UINT32_MAX;
	aux->cpu = aux->has_cpu ? cpu : 0;
	reader->has_samples = true;
	return cursor_check(&body, "AUX record");
}

static struct error *next_aux_piece(struct perf_reader *reader, struct record *record)
{
	struct record_aux_data *piece = &reader->aux.aux_data;

	piece->offset += piece->data.size;
	TRY(perf_part_take(&reader->part, min(piece->remaining, AUX_PIECE_SIZE), &piece->data));
	piece->remaining -= piece->data.size;
	*record = reader->aux;
	/* perf's record has no pid. */
	if (reader->aux_tid != -1)
		record->thread = model_intern_thread(reader->session.model, record->machine, -1,
						     reader->aux_tid);
	return NULL;
}

static struct error *scan_tool_record(struct perf_reader *reader, struct perf_raw raw)
{
	uint32_t type = perf_record_type(&reader->session, raw.bytes);
	enum preamble_result result;

	if (type == PERF_TOOL_AUXTRACE)
		return begin_aux(reader, raw);
	if (type == PERF_TOOL_FINISHED_ROUND) {
		if (!reader->ignores_rounds)
			perf_order_end_round(&reader->order);
		return NULL;
	}
	TRY(perf_read_preamble(&reader->session, &reader->part, &reader->joined, raw, &result));
	reader->all_told &= result != PREAMBLE_CHANGED;
	if (result == PREAMBLE_PASSED)
		reader->next = raw;
	return NULL;
}

/* Goes on to the next file of the folder, if there is one. Damage in one spares the others. */
static void end_part(struct perf_reader *reader, struct error *damage)
{
	struct perf_folder *folder = &reader->folder;

	if (damage) {
		error_free(reader->damage);
		reader->damage =
			reader->files_begun ?
				error_wrap(damage, "%s",
					   folder->files.items[reader->files_begun - 1].name) :
				damage;
	}
	reader->aux.aux_data.remaining = 0;
	reader->has_messages |= reader->part.has_messages;
	reader->scanned = reader->files_begun == folder->files.count;
	if (reader->scanned) {
		perf_order_drain(&reader->order);
		return;
	}
	source_release(reader->part.source);
	perf_part_deinit(&reader->part);
	reader->part = (struct perf_part){ &reader->session,
					   &folder->files.items[reader->files_begun++].source,
					   UINT64_MAX };
}

/* Looks at one record of the input: queues it, acts on it, or makes it the next. */
static struct error *scan(struct perf_reader *reader)
{
	struct perf_session *session = &reader->session;
	struct perf_raw raw;
	bool lasts;

	TRY(perf_part_next(&reader->part, &raw, &lasts));
	if (unlikely(!raw.bytes.size)) {
		end_part(reader, NULL);
		return NULL;
	}

	uint32_t type = perf_record_type(session, raw.bytes);

	if (unlikely(type >= PERF_TOOL_FIRST))
		return scan_tool_record(reader, raw);
	if (unlikely(type == PERF_RECORD_DEFERRED_CHAIN)) {
		session->defers_chains = true;
		deferred_chains_add(&session->deferred, perf_record_body(session, raw));
	}

	uint64_t time = perf_record_time(session, raw.bytes);

	if (!time) {
		reader->next = raw;
		return NULL;
	}
	reader->queued += raw.bytes.size;
	return perf_order_add(&reader->order, raw, time, !lasts);
}

/* Whether the oldest record is a sample whose user chain may be still to come. */
static bool awaits_chain(struct perf_reader *reader)
{
	const uint8_t *oldest = reader->order.heap.items[0].at;

	return !reader->scanned && reader->queued < DEFERRED_LOOKAHEAD &&
	       perf_sample_awaits_chain(&reader->session,
					bytes_of(oldest,
						 perf_record_size(&reader->session, oldest)));
}

static void take_oldest(struct perf_reader *reader)
{
	reader->next = perf_order_take(&reader->order);
	reader->queued -= reader->next.bytes.size;
	if (likely(!reader->folder.files.count)) {
		source_revisit(reader->source, reader->next.bytes);
	} else if ((reader->folder_touched += reader->next.bytes.size) > FOLDER_RESIDENT_MAX) {
		perf_folder_release(&reader->folder);
		reader->folder_touched = 0;
	}
}

/* Goes on until a record or a piece of AUX data is next, or nothing is left. */
static void advance(struct perf_reader *reader)
{
	while (!reader->next.bytes.size && !reader->aux.aux_data.remaining) {
		if (perf_order_is_ready(&reader->order) &&
		    !(unlikely(reader->session.defers_chains) && awaits_chain(reader))) {
			take_oldest(reader);
			return;
		}
		if (reader->scanned)
			return;

		struct error *damage = scan(reader);

		if (unlikely(damage))
			end_part(reader, damage);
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
		if (reader->events_described < session->events.count)
			perf_describe_events(session);
		reader->events_described = session->events.count;
		record->type = RECORD_EVENT;
		record->event = session->events.items[reader->events_told++];
	} else {
		reader->all_told = true;
	}
	return !reader->all_told;
}

/* The notices of one kind and subject are told once, so what there is to say goes in one. */
static void warn_at_end(struct perf_reader *reader)
{
	struct notices *notices = &reader->session.model->notices;
	AUTO_BUFFER struct buffer text = {};

	if (!reader->has_samples && !reader->damage)
		buffer_printf(&text, "; has no samples%s",
			      reader->has_counts ?
				      ": it holds the counts of perf stat record, which perf stat "
				      "report shows" :
				      "");
	if (reader->unknown_records)
		buffer_printf(&text, "; skipped %" PRIu64 " %s of unknown type",
			      reader->unknown_records,
			      reader->unknown_records == 1 ? "record" : "records");
	if (reader->has_messages)
		buffer_printf(&text, "; skipped perf's own messages, which 2>&1 put in the data");
	if (text.size)
		notices_raise(notices, NOTICE_WARNING, reader->name, "%s",
			      buffer_string(&text) + 2);
	if (reader->stray_samples)
		notices_raise(notices, NOTICE_DECODE_ERROR, reader->name,
			      "skipped samples that belong to none of its events: %" PRIu64,
			      reader->stray_samples);
}

/* Says whether a record that is not a sample is for the caller. */
static bool keeps_other(struct perf_reader *reader, struct perf_raw raw,
			const struct record *record)
{
	uint64_t kind = record->type == RECORD_PERF ? record->perf.kind : PERF_RECORD_MMAP;

	reader->has_counts |= kind == PERF_TOOL_STAT || kind == PERF_TOOL_STAT_CONFIG;
	reader->unknown_records += !kind || kind > PERF_TOOL_LAST ||
				   (kind > PERF_RECORD_DEFERRED_CHAIN && kind < PERF_TOOL_FIRST);
	if (kind != PERF_RECORD_DEFERRED_CHAIN)
		return true;
	deferred_chains_forget(&reader->session.deferred, perf_record_body(&reader->session, raw));
	return false;
}

/* Decodes the record whose turn has come, which may give the caller none. */
static struct error *decode_next(struct perf_reader *reader, struct record *record, bool *given)
{
	struct perf_raw raw = reader->next;
	struct error *error = perf_decode(&reader->session, raw, record);

	reader->next.bytes.size = 0;
	if (unlikely(error)) {
		if (record->type != RECORD_SAMPLE || record->event || !reader->session.events.count)
			return error;
		error_free(error);
		reader->stray_samples++;
		*given = false;
	} else if (record->type != RECORD_SAMPLE) {
		*given = keeps_other(reader, raw, record);
	} else if (unlikely(sample_reads_group(record))) {
		*given = group_reads_next(&reader->groups, &reader->session, record);
		reader->next.bytes.size = *given ? raw.bytes.size : 0;
	} else {
		*given = true;
	}
	reader->has_samples |= record->type == RECORD_SAMPLE;
	return NULL;
}

static struct error *perf_next(struct reader *base, struct record *record)
{
	struct perf_reader *reader = container_of(base, struct perf_reader, reader);

	for (bool given = false; !given;) {
		advance(reader);
		if (unlikely(!reader->all_told) && tell(reader, record))
			return NULL;
		if (unlikely(reader->aux.aux_data.remaining)) {
			struct error *damage = next_aux_piece(reader, record);

			if (!damage)
				return NULL;
			end_part(reader, damage);
			continue;
		}
		if (unlikely(!reader->next.bytes.size)) {
			warn_at_end(reader);
			*record = (struct record){ .type = RECORD_END };
			return TAKE(reader->damage);
		}
		TRY(decode_next(reader, record, &given));
	}
	record->late = record->has_time && record->time < reader->time;
	reader->time = max(reader->time, record->time);
	return NULL;
}

static void perf_destroy(struct reader *base)
{
	struct perf_reader *reader = container_of(base, struct perf_reader, reader);

	if (reader->machine_told && !reader->session.origin->is_series)
		model_close_machine(reader->session.model, reader->session.origin);
	perf_order_deinit(&reader->order);
	perf_part_deinit(&reader->part);
	perf_folder_deinit(&reader->folder);
	perf_session_deinit(&reader->session);
	group_reads_deinit(&reader->groups);
	buffer_deinit(&reader->joined);
	error_free(reader->damage);
	free(reader);
}

static struct error *enter_file(struct perf_reader *reader, struct perf_origin origin)
{
	struct perf_session *session = &reader->session;
	struct source *source = reader->source;
	struct perf_data_section data = {};

	/* What describes the records comes after them, so a pipe has to be kept. */
	TRY(source_spool(source));
	TRY(perf_read_file_header(session, source->map, &data));
	reader->damage = data.damage;
	reader->part.end = data.end;
	source->at += data.start;
	source->offset = data.start;
	perf_find_replaced(session, &reader->part, origin.name);
	reader->has_counts = machine_feature(session->machine, PERF_FEATURE_STAT);

	bool has_parts = machine_feature(session->machine, PERF_FEATURE_DIR_FORMAT);

	if (has_parts && !origin.folder)
		return error_new("is one file of a perf record --threads folder: name the folder");
	if (has_parts || origin.is_folder)
		TRY(perf_folder_open(&reader->folder, origin.folder));
	if (perf_continue_series(session))
		reader->features_told = session->machine->features.count;

	/* Each thread has rounds of its own; and after --overwrite, the mappings come last. */
	reader->ignores_rounds = reader->folder.files.count;
	vector_for_each(event, &session->events)
		reader->ignores_rounds |= ((*event)->attr.flags & EVENT_WRITE_BACKWARD) != 0;
	return NULL;
}

struct error *perf_reader_create(struct model *model, struct source *source,
				 struct perf_origin origin, struct reader **result)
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
	reader->name = origin.name;
	reader->source = source;
	reader->part = (struct perf_part){ &reader->session, source, UINT64_MAX };
	reader->order.session = &reader->session;
	perf_session_init(&reader->session, model, big_endian);
	if (load_u64(source->at + PERF_MAGIC_SIZE, big_endian) == PERF_PIPE_HEADER_SIZE)
		source_skip(source, PERF_PIPE_HEADER_SIZE);
	else
		error = enter_file(reader, origin);
	if (error)
		perf_destroy(&reader->reader);
	else
		*result = &reader->reader;
	return error;
}
