/* Reads a stream: its framing, and the records that have an envelope. */
#include "formats/stream/reader.h"

#include "formats/stream/definitions.h"

#define CUT_SHORT "the stream is cut short: an earlier stage failed, or the file is incomplete"

struct stream_reader {
	struct reader reader;
	struct source *source;
	struct definitions definitions;
	bool in_segment;
	uint64_t start; /* of the header */
	uint64_t time;
	VECTOR(struct branch) branches;
};

bool stream_recognize(struct bytes start)
{
	return start.size && !memcmp(start.data, STREAM_MAGIC, min(start.size, STREAM_MAGIC_SIZE));
}

static struct error *read_header(struct stream_reader *reader)
{
	struct source *source = reader->source;

	TRY(source_need(source, STREAM_HEADER_SIZE));
	if (!stream_recognize(source_window(source)))
		return error_damaged(source->offset,
				     "what follows the end of the stream is not a stream");
	if (source_window(source).size < STREAM_HEADER_SIZE)
		return error_cut(source->offset + source_window(source).size, CUT_SHORT);

	uint32_t version = load_le32(source->at + STREAM_MAGIC_SIZE);

	if (version != STREAM_VERSION)
		return error_new("the stream has format version %u, and this release reads %d: "
				 "upgrade tracepipe",
				 version, STREAM_VERSION);
	reader->in_segment = true;
	reader->start = source->offset;
	reader->time = 0;
	source_skip(source, STREAM_HEADER_SIZE);
	return NULL;
}

/* Waits only for bytes that the record has, so that a live stream is never held back. */
static struct error *read_record(struct stream_reader *reader, uint64_t *tag, struct cursor *body)
{
	struct source *source = reader->source;

	for (;;) {
		struct bytes window = source_window(source);
		struct cursor cursor = cursor_over(window, source->offset, false);

		*tag = cursor_varint(&cursor);

		uint64_t size = cursor_varint(&cursor);
		size_t head_size = window.size - cursor_left(&cursor);

		if (likely(!cursor.failed && size <= cursor_left(&cursor))) {
			*body = cursor_over(cursor_bytes(&cursor, size), source->offset, false);
			source_skip(source, head_size + size);
			return NULL;
		}
		if (size > STREAM_RECORD_SIZE_MAX ||
		    (cursor.failed && window.size >= 2 * VARINT_SIZE_MAX))
			return error_damaged(source->offset, "a record has an impossible length");

		size_t needed = cursor.failed ? window.size + 1 : head_size + size;

		TRY(source_fill(source, needed));
		if (source_window(source).size < needed)
			return error_cut(source->offset, CUT_SHORT);
	}
}

static struct stream_event *read_envelope(struct stream_reader *reader, struct cursor *body,
					  struct record *record)
{
	struct definitions *definitions = &reader->definitions;
	struct stream_event *event = NULL;
	uint8_t flags = cursor_u8(body);

	if (flags & ~ENVELOPE_KNOWN)
		cursor_fail(body);
	record->has_time = flags & ENVELOPE_TIME;
	record->has_cpu = flags & ENVELOPE_CPU;
	record->late = flags & ENVELOPE_LATE;
	if (record->has_time)
		record->time = reader->time += (uint64_t)cursor_zigzag(body);
	if (flags & ENVELOPE_THREAD)
		record->thread = definitions_thread(definitions, body);
	if (record->has_cpu)
		record->cpu = cursor_number(body, UINT32_MAX);

	uint32_t number = flags & ENVELOPE_EVENT ? cursor_number(body, definitions->events.count) :
						   0;

	if (number && unlikely(!definitions->events.items[number - 1].event)) {
		cursor_fail(body);
	} else if (number) {
		event = &definitions->events.items[number - 1];
		record->event = event->event;
		record->machine = event->event->machine;
	}
	if (flags & ENVELOPE_MACHINE)
		record->machine = definitions_machine(definitions, body);
	else if (record->thread)
		record->machine = record->thread->machine;
	return event;
}

static frame_id read_frame(struct stream_reader *reader, struct cursor *body)
{
	struct definitions *definitions = &reader->definitions;

	return import_frame(&definitions->importer,
			    cursor_number(body, definitions->tables.frames.count));
}

static void read_branches(struct stream_reader *reader, struct cursor *body, struct sample *sample)
{
	reader->branches.count = 0;
	for (uint64_t left = cursor_varint(body); left && !body->failed; left--) {
		struct branch branch = { .from = read_frame(reader, body) };

		branch.to = read_frame(reader, body);
		branch.flags = cursor_varint(body);
		branch.counters = cursor_varint(body);
		vector_push(&reader->branches, branch);
	}
	sample->branches = reader->branches.items;
	sample->branch_count = reader->branches.count;
}

static uint8_t read_sample_head(struct stream_sample_state *state, struct cursor *body)
{
	uint8_t head = cursor_u8(body);

	if (head & ~HEAD_KNOWN)
		cursor_fail(body);
	if (head & HEAD_MISC)
		state->misc = (uint16_t)cursor_number(body, UINT16_MAX);
	if (head & HEAD_FIELDS)
		state->fields = cursor_varint(body);
	if (head & HEAD_STACK_END)
		state->stack_end = (uint8_t)cursor_number(body, UINT8_MAX);
	if (head & HEAD_PERIOD)
		state->period = cursor_varint(body);
	if (state->fields >> SAMPLE_FIELD_COUNT) {
		state->fields = 0;
		cursor_fail(body);
	}
	return head;
}

static struct error *read_sample(struct stream_reader *reader, struct stream_sample_state *state,
				 struct cursor *body, struct record *record)
{
	struct definitions *definitions = &reader->definitions;
	struct sample *sample = &record->sample;
	uint8_t head = read_sample_head(state, body);

	record->misc = state->misc;
	sample->fields = state->fields;
	sample->stack_end = state->stack_end;
	sample->period = state->period;
	if (sample_has(sample, SAMPLE_IP) && !(head & HEAD_IP_IS_LEAF))
		sample->ip = read_frame(reader, body);
	if (sample_has(sample, SAMPLE_STACK))
		sample->stack = import_stack(&definitions->importer,
					     cursor_number(body, definitions->tables.stacks.count));
	if (sample_has(sample, SAMPLE_IP) && (head & HEAD_IP_IS_LEAF))
		sample->ip = model_stack(definitions->model, sample->stack)->frame;
	if (sample_has(sample, SAMPLE_TARGET))
		sample->target = read_frame(reader, body);
	if (sample_has(sample, SAMPLE_BRANCHES))
		read_branches(reader, body, sample);
	for (uint64_t rest = sample->fields & -BIT(SAMPLE_FIRST_NUMBER); rest; rest &= rest - 1) {
		int field = __builtin_ctzll(rest);

		if (field < SAMPLE_FIRST_BYTES)
			sample->numbers[field - SAMPLE_FIRST_NUMBER] = cursor_varint(body);
		else
			sample->blobs[field - SAMPLE_FIRST_BYTES] = cursor_blob(body);
	}

	/* The rest is tagged fields of later releases. */
	record->tail = bytes_of(body->at, cursor_left(body));
	while (unlikely(cursor_left(body))) {
		uint64_t tag = cursor_varint(body);

		cursor_blob(body);
		if (!body->failed && (tag & STREAM_MUST_UNDERSTAND))
			return stream_refuse(body, "a sample field", tag >> 1);
	}
	return cursor_check(body, "sample");
}

static struct error *read_by_members(struct stream_reader *reader, struct cursor *body,
				     struct record *record)
{
	struct definitions *definitions = &reader->definitions;
	bool complete = record->machine || record->type == RECORD_NOTICE ||
			record->type == RECORD_COMMAND;

	record->misc = (uint16_t)cursor_number(body, UINT16_MAX);
	for (const struct record_member *member = record_members(record->type); member->kind;
	     member++) {
		if (member->kind == MEMBER_NUMBER) {
			record_member_at(record, member, uint64_t) = cursor_varint(body);
		} else if (member->kind == MEMBER_BYTES) {
			record_member_at(record, member, struct bytes) = cursor_blob(body);
		} else if (member->kind == MEMBER_THREAD) {
			struct thread *thread = definitions_thread(definitions, body);

			record_member_at(record, member, struct thread *) = thread;
			complete &= thread || member->optional;
		} else {
			struct object *object = definitions_object(definitions, body);

			record_member_at(record, member, struct object *) = object;
			complete &= object != NULL;
		}
	}
	record->tail = cursor_rest(body);
	if (!complete || (record->type == RECORD_MACHINE_END && record->machine->host))
		cursor_fail(body);
	return cursor_check(body, "record");
}

static struct error *read_enveloped(struct stream_reader *reader, uint64_t tag, struct cursor *body,
				    struct record *record)
{
	uint64_t type = tag >> 1;

	if (type > STREAM_LAST_KNOWN && (tag & STREAM_MUST_UNDERSTAND))
		return stream_refuse(body, "a record", type);

	struct stream_event *event = read_envelope(reader, body, record);

	if (type > STREAM_LAST_KNOWN) {
		record->type = RECORD_UNKNOWN;
		record->unknown_tag = tag;
		record->tail = cursor_rest(body);
		return cursor_check(body, "record");
	}
	record->type = (enum record_type)(RECORD_SAMPLE + type - STREAM_SAMPLE);
	if (record->type != RECORD_SAMPLE)
		return read_by_members(reader, body, record);
	if (!event || !record->machine)
		return error_damaged(body->offset, "a sample has no event");
	return read_sample(reader, &event->state, body, record);
}

/* After an end record comes the end of the input, or the header of another stream. */
static struct error *read_end(struct stream_reader *reader, struct cursor *body,
			      struct record *record)
{
	struct model *model = reader->definitions.model;

	if (cursor_u64(body) != body->offset - reader->start)
		return error_damaged(body->offset,
				     "the stream is not as long as its end record says: "
				     "bytes were lost or added");
	reader->in_segment = false;
	definitions_deinit(&reader->definitions);
	definitions_init(&reader->definitions, model);
	TRY(source_need(reader->source, 1));
	record->type = source_window(reader->source).size ? RECORD_SEGMENT : RECORD_END;
	return NULL;
}

static struct error *stream_next(struct reader *base, struct record *record)
{
	struct stream_reader *reader = container_of(base, struct stream_reader, reader);
	struct definitions *definitions = &reader->definitions;

	if (unlikely(!reader->in_segment))
		TRY(read_header(reader));
	record_clear(record);
	for (;;) {
		struct cursor body = {};
		uint64_t tag;

		TRY(read_record(reader, &tag, &body));
		if (tag >> 1 >= STREAM_SAMPLE) {
			TRY(read_enveloped(reader, tag, &body, record));
			if (likely(record->type != RECORD_MACHINE_END))
				return NULL;
			/* The model hands the record on, once, however it has learnt of the end. */
			record->machine->end_was_read = true;
			model_close_machine(definitions->model, record->machine);
			record_clear(record);
			continue;
		}

		enum stream_type type = (enum stream_type)(tag >> 1);

		if (type == STREAM_END)
			return read_end(reader, &body, record);
		if (type == STREAM_SEGMENT) {
			definitions_close_machines(definitions, false);
			record->type = RECORD_SEGMENT;
			return NULL;
		}
		if (type == STREAM_RESET) {
			definitions_reset(definitions);
			continue;
		}
		if (type == STREAM_RESET_STACKS) {
			definitions_reset_stacks(definitions);
			continue;
		}
		TRY(definitions_add(definitions, type, &body));
		if (type == STREAM_MACHINE) {
			record->type = RECORD_MACHINE;
			record->machine = vector_last(&definitions->machines);
			return NULL;
		}
		if (type == STREAM_EVENT) {
			record->type = RECORD_EVENT;
			record->event = vector_last(&definitions->events).event;
			record->machine = record->event->machine;
			return NULL;
		}
	}
}

static void stream_preview(struct reader *base, const struct object *object, offset_visitor *visit,
			   void *context)
{
	struct stream_reader *reader = container_of(base, struct stream_reader, reader);
	const struct tables *tables = &reader->definitions.tables;
	AUTO_BUFFER struct buffer ahead = {};

	source_peek(reader->source, &ahead);
	for (struct cursor rest = cursor_over(buffer_view(&ahead), 0, false); cursor_left(&rest);) {
		uint64_t type = cursor_varint(&rest) >> 1;
		struct cursor body = cursor_over(cursor_blob(&rest), 0, false);

		if (type == STREAM_END || type == STREAM_RESET)
			return; /* objects have other numbers from here on */
		if (type != STREAM_LOCATION)
			continue;

		uint32_t number = cursor_number(&body, tables->objects.count - 1);

		cursor_varint(&body); /* its generation */
		if (number && bytes_equal(tables->objects.items[number]->identity.path,
					  object->identity.path))
			visit(context, cursor_varint(&body));
	}
}

static void stream_destroy(struct reader *base)
{
	struct stream_reader *reader = container_of(base, struct stream_reader, reader);

	definitions_deinit(&reader->definitions);
	vector_deinit(&reader->branches);
	free(reader);
}

struct reader *stream_reader_create(struct model *model, struct source *source)
{
	struct stream_reader *reader = xnew(struct stream_reader);

	reader->reader = (struct reader){ stream_next, stream_destroy, stream_preview };
	reader->source = source;
	definitions_init(&reader->definitions, model);
	return &reader->reader;
}
