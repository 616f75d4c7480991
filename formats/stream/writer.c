/* Writes records as a stream. */
#include "formats/stream/writer.h"

#include "formats/stream/numbering.h"

struct stream_writer {
	struct sink *sink;
	struct numbering numbering;
	uint64_t start; /* of the header, in the sink */
	uint64_t time; /* of the last record that had one */
	MEMO(struct stream_sample_state) states; /* by the stream's number of the event */
	struct buffer code;
};

struct stream_writer *stream_writer_create(const struct model *model, struct sink *sink)
{
	struct stream_writer *writer = xnew(struct stream_writer);

	writer->sink = sink;
	writer->start = sink_offset(sink);
	writer->numbering.model = model;
	writer->numbering.out = &sink->buffer;
	writer->numbering.epoch = model->epoch;
	writer->numbering.frame_epoch = model->frame_epoch;
	buffer_put(&sink->buffer, STREAM_MAGIC, STREAM_MAGIC_SIZE);
	buffer_put_le32(&sink->buffer, STREAM_VERSION);
	return writer;
}

void stream_writer_destroy(struct stream_writer *writer)
{
	if (!writer)
		return;
	numbering_deinit(&writer->numbering);
	memo_deinit(&writer->states);
	buffer_deinit(&writer->code);
	free(writer);
}

/* Starts a record with its envelope. All that its body refers to must be defined already. */
static ALWAYS_INLINE size_t begin_record(struct stream_writer *writer, uint64_t tag,
					 const struct record *record)
{
	struct buffer *out = &writer->sink->buffer;
	uint32_t thread = define_thread(&writer->numbering, record->thread);
	uint32_t event = define_event(&writer->numbering, record->event);
	const struct machine *implied = thread ? record->thread->machine :
					event  ? record->event->machine :
						 NULL;
	uint32_t machine = record->machine == implied ?
				   0 :
				   define_machine(&writer->numbering, record->machine);

	buffer_put_varint(out, tag);

	size_t start = buffer_begin_blob(out);

	buffer_put_byte(out,
			(record->has_time ? ENVELOPE_TIME : 0) | (thread ? ENVELOPE_THREAD : 0) |
				(record->has_cpu ? ENVELOPE_CPU : 0) |
				(event ? ENVELOPE_EVENT : 0) | (machine ? ENVELOPE_MACHINE : 0) |
				(record->late ? ENVELOPE_LATE : 0));
	if (record->has_time) {
		buffer_put_zigzag(out, (int64_t)(record->time - writer->time));
		writer->time = record->time;
	}
	if (thread)
		buffer_put_varint(out, thread);
	if (record->has_cpu)
		buffer_put_varint(out, record->cpu);
	if (event)
		buffer_put_varint(out, event);
	if (machine)
		buffer_put_varint(out, machine);
	return start;
}

static void put_sample_head(struct stream_writer *writer, const struct record *record,
			    bool ip_is_leaf)
{
	struct buffer *out = &writer->sink->buffer;
	uint32_t event = *memo_at(&writer->numbering.events.numbers, 0, record->event->id);
	struct stream_sample_state *state = memo_at(&writer->states, 0, event);
	const struct sample *sample = &record->sample;
	unsigned int head = (record->misc != state->misc ? HEAD_MISC : 0) |
			    (sample->fields != state->fields ? HEAD_FIELDS : 0) |
			    (sample->stack_end != state->stack_end ? HEAD_STACK_END : 0) |
			    (sample->period != state->period ? HEAD_PERIOD : 0) |
			    (ip_is_leaf ? HEAD_IP_IS_LEAF : 0);

	buffer_put_byte(out, (uint8_t)head);
	if (head & HEAD_MISC)
		buffer_put_varint(out, record->misc);
	if (head & HEAD_FIELDS)
		buffer_put_varint(out, sample->fields);
	if (head & HEAD_STACK_END)
		buffer_put_varint(out, sample->stack_end);
	if (head & HEAD_PERIOD)
		buffer_put_varint(out, sample->period);
	*state = (struct stream_sample_state){ sample->fields, sample->period, record->misc,
					       (uint8_t)sample->stack_end };
}

static void put_branches(struct stream_writer *writer, const struct sample *sample)
{
	struct buffer *out = &writer->sink->buffer;

	buffer_put_varint(out, sample->branch_count);
	for (size_t i = 0; i < sample->branch_count; i++) {
		buffer_put_varint(out, define_frame(&writer->numbering, sample->branches[i].from));
		buffer_put_varint(out, define_frame(&writer->numbering, sample->branches[i].to));
		buffer_put_varint(out, sample->branches[i].flags);
		buffer_put_varint(out, sample->branches[i].counters);
	}
}

static ALWAYS_INLINE void put_values(struct buffer *out, const struct sample *sample)
{
	for (uint64_t rest = sample->fields & -BIT(SAMPLE_FIRST_NUMBER); rest; rest &= rest - 1) {
		int field = __builtin_ctzll(rest);

		if (field < SAMPLE_FIRST_BYTES)
			buffer_put_varint(out, sample->numbers[field - SAMPLE_FIRST_NUMBER]);
		else
			buffer_put_blob(out, sample->blobs[field - SAMPLE_FIRST_BYTES]);
	}
}

static void write_sample(struct stream_writer *writer, const struct record *record)
{
	struct numbering *numbering = &writer->numbering;
	struct buffer *out = &writer->sink->buffer;
	const struct sample *sample = &record->sample;
	bool ip_is_leaf = sample->stack &&
			  model_stack(numbering->model, sample->stack)->frame == sample->ip;
	uint32_t stack = sample->stack ? define_stack(numbering, sample->stack) : 0;
	uint32_t ip = ip_is_leaf ? 0 : define_frame(numbering, sample->ip);
	uint32_t target = sample->target ? define_frame(numbering, sample->target) : 0;

	for (size_t i = 0; i < sample->branch_count; i++) {
		define_frame(numbering, sample->branches[i].from);
		define_frame(numbering, sample->branches[i].to);
	}

	size_t start = begin_record(writer, STREAM_SAMPLE << 1, record);

	put_sample_head(writer, record, ip_is_leaf);
	if (sample_has(sample, SAMPLE_IP) && !ip_is_leaf)
		buffer_put_varint(out, ip);
	if (sample_has(sample, SAMPLE_STACK))
		buffer_put_varint(out, stack);
	if (sample_has(sample, SAMPLE_TARGET))
		buffer_put_varint(out, target);
	if (sample_has(sample, SAMPLE_BRANCHES))
		put_branches(writer, sample);
	put_values(out, sample);
	buffer_put_bytes(out, record->tail);
	buffer_end_blob(out, start);
}

/* The member's value, if it is a number, or else the stream's number for it. */
static uint64_t member_number(struct stream_writer *writer, const struct record *record,
			      const struct record_member *member)
{
	switch (member->kind) {
	case MEMBER_THREAD:
		return define_thread(&writer->numbering,
				     record_member_at(record, member, struct thread *));
	case MEMBER_OBJECT:
		return define_object(&writer->numbering,
				     record_member_at(record, member, struct object *));
	case MEMBER_NUMBER: return record_member_at(record, member, uint64_t);
	default: return 0;
	}
}

static void write_by_members(struct stream_writer *writer, const struct record *record)
{
	const struct record_member *members = record_members(record->type);
	struct buffer *out = &writer->sink->buffer;

	for (const struct record_member *member = members; member->kind; member++)
		member_number(writer, record, member);

	uint64_t type = STREAM_SAMPLE + record->type - RECORD_SAMPLE;
	size_t start = begin_record(writer, type << 1, record);

	buffer_put_varint(out, record->misc);
	for (const struct record_member *member = members; member->kind; member++) {
		if (member->kind == MEMBER_BYTES)
			buffer_put_blob(out, record_member_at(record, member, struct bytes));
		else
			buffer_put_varint(out, member_number(writer, record, member));
	}
	buffer_put_bytes(out, record->tail);
	buffer_end_blob(out, start);
}

static void write_unknown(struct stream_writer *writer, const struct record *record)
{
	size_t start = begin_record(writer, record->unknown_tag, record);

	buffer_put_bytes(&writer->sink->buffer, record->tail);
	buffer_end_blob(&writer->sink->buffer, start);
}

static void write_end(struct stream_writer *writer)
{
	struct buffer *out = &writer->sink->buffer;
	uint64_t size = sink_offset(writer->sink) - writer->start;
	size_t start = stream_begin(out, STREAM_END);

	buffer_put_le64(out, size);
	buffer_end_blob(out, start);
}

static struct numbering *current_numbering(struct stream_writer *writer)
{
	struct numbering *numbering = &writer->numbering;

	if (epoch_has_changed(&numbering->epoch, numbering->model->epoch))
		numbering_reset(numbering);
	return numbering;
}

bool stream_encode_sample(struct stream_writer *writer, const struct sample *sample,
			  struct sample_code *code)
{
	struct numbering *numbering = current_numbering(writer);

	writer->code.size = 0;
	buffer_put_varint(&writer->code, define_frame(numbering, sample->ip));
	buffer_put_varint(&writer->code, define_frame(numbering, sample->target));
	put_values(&writer->code, sample);
	if (writer->code.size > sizeof(code->bytes))
		return false;
	memcpy(code->bytes, writer->code.data, writer->code.size);
	code->size = (uint8_t)writer->code.size;
	return true;
}

void stream_write_codes(struct stream_writer *writer, const struct record *record,
			const struct sample_code *codes, size_t count)
{
	struct buffer *out = &writer->sink->buffer;
	size_t start = 0, head_size = 0, i = 0;
	uint8_t head[32];

	current_numbering(writer);
	/* The first may change the time or the head. All that follow start as the second does. */
	for (; i < min(count, 2); i++) {
		start = begin_record(writer, STREAM_SAMPLE << 1, record) - 2;
		put_sample_head(writer, record, false);
		head_size = out->size - start;
		buffer_put(out, codes[i].bytes, codes[i].size);
		buffer_end_blob(out, start + 2);
	}

	uint8_t *to = buffer_reserve(out, (count + 1) * (sizeof(head) + sizeof(*codes)));

	memcpy(head, out->data + start, sizeof(head));
	for (; i < count; i++) {
		memcpy(to, head, sizeof(head));
		memcpy(to + head_size, &codes[i], sizeof(*codes));
		to[1] = (uint8_t)(head_size - 2 + codes[i].size);
		to += head_size + codes[i].size;
	}
	out->size = (size_t)(to - out->data);
	sink_poll(writer->sink);
}

void stream_write(struct stream_writer *writer, const struct record *record)
{
	struct numbering *numbering = current_numbering(writer);
	size_t start = numbering->out->size;

	switch (record->type) {
	case RECORD_SAMPLE: write_sample(writer, record); break;
	case RECORD_RESET: /* the stream's follows once the model's has happened */ break;
	case RECORD_END: write_end(writer); break;
	case RECORD_SEGMENT:
		buffer_end_blob(numbering->out, stream_begin(numbering->out, STREAM_SEGMENT));
		break;
	case RECORD_MACHINE: define_machine(numbering, record->machine); break;
	case RECORD_EVENT: define_event(numbering, record->event); break;
	case RECORD_MACHINE_END:
		write_by_members(writer, record);
		*memo_at(&numbering->ended, 0, record->machine->id) = true;
		break;
	case RECORD_UNKNOWN: write_unknown(writer, record); break;
	default: write_by_members(writer, record); break;
	}
	if (unlikely(numbering->is_past_limit ||
		     numbering->out->size - start > STREAM_RECORD_SIZE_MAX) &&
	    !writer->sink->error)
		writer->sink->error = error_new(
			"the result would pass the limits in "
			"tracepipe-stream(5), so no command could read it; split the input");
	sink_poll(writer->sink);
}
