/* The stream: what is written is read back, and bytes made from the manual mean what it says. */
#include <inttypes.h>

#include "formats/stream/layout.h"
#include "formats/stream/reader.h"
#include "formats/stream/writer.h"
#include "lib/base/file.h"
#include "lib/model/stack.h"
#include "tests/support/test.h"

#define HEADER "\x89TRPIPE\n\1\0\0\0"
#define LITERAL(text) bytes_of(text, sizeof(text) - 1)

/* Describing, with no table numbers. */

static void describe_frame(const struct model *model, frame_id id, struct buffer *out)
{
	const struct frame *frame = model_frame(model, id);
	const struct location *location = model_frame_location(model, id);
	const struct object *object = model_frame_object(model, id);

	buffer_printf(out, " %" PRIx64 ":%d:%d:%d:%s+%" PRIx64 ":%" PRIx64, frame->address,
		      frame->mode, frame->origin, frame->is_return, object ? object->name : "",
		      location->key.offset, location->names.vaddr);
	location_for_each_source(source, model, location)
		buffer_printf(out, "/%s@%s:%u", model_text(model, source.name),
			      model_text(model, source.file), source.line);
}

static void describe_sample(const struct model *model, const struct sample *sample,
			    struct buffer *out)
{
	buffer_printf(out, " %" PRIx64 " %" PRIu64 " %d", sample->fields, sample->period,
		      sample->stack_end);
	describe_frame(model, sample->ip, out);
	describe_frame(model, sample->target, out);
	stack_for_each(id, model, sample->stack)
		describe_frame(model, model_stack(model, id)->frame, out);
	for (size_t i = 0; i < sample->branch_count; i++) {
		describe_frame(model, sample->branches[i].from, out);
		describe_frame(model, sample->branches[i].to, out);
		buffer_put_hex(out, sample->branches[i].flags, 17);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sample->numbers); i++)
		buffer_put_hex(out, sample->numbers[i], 17);
	for (size_t i = 0; i < ARRAY_SIZE(sample->blobs); i++) {
		buffer_put_byte(out, ' ');
		buffer_put_hex_bytes(out, sample->blobs[i]);
	}
}

static void describe(const struct model *model, const struct record *record, struct buffer *out)
{
	if (record->type < RECORD_SAMPLE)
		return;
	buffer_printf(out, "%d %x %d %" PRIu64 " %u %d %s", record->type, record->misc,
		      record->late, record->time, record->cpu,
		      record->thread ? record->thread->tid : 0,
		      record->event ? record->event->name : "");
	if (record->type == RECORD_SAMPLE)
		describe_sample(model, &record->sample, out);
	for (const struct record_member *member = record_members(record->type); member->kind;
	     member++) {
		buffer_put_byte(out, ' ');
		if (member->kind == MEMBER_NUMBER)
			buffer_put_hex(out, record_member_at(record, member, uint64_t), 0);
		else if (member->kind == MEMBER_BYTES)
			buffer_put_hex_bytes(out, record_member_at(record, member, struct bytes));
		else if (member->kind == MEMBER_THREAD)
			buffer_put_signed(out,
					  record_member_at(record, member, struct thread *)->tid,
					  0);
		else
			buffer_put_string(out,
					  record_member_at(record, member, struct object *)->name);
	}
	buffer_put_hex_bytes(out, record->tail);
	buffer_put_byte(out, '\n');
}

/* Reads a stream into its description, and writes it again to `copy` if that is not NULL. */
static struct error *read_back(struct bytes stream, uint32_t cap, struct buffer *out,
			       struct sink *copy)
{
	struct model model;
	struct source source;
	struct record record;
	struct error *error;

	model_init(&model);
	model.table_cap = cap;
	source_init_memory(&source, stream);

	struct reader *reader = stream_reader_create(&model, &source);
	struct stream_writer *writer = copy ? stream_writer_create(&model, copy) : NULL;

	while (!(error = reader->next(reader, &record))) {
		if (writer)
			stream_write(writer, &record);
		if (record.type == RECORD_END)
			break;
		describe(&model, &record, out);
		if (model_is_full(&model))
			model_reset(&model);
	}
	stream_writer_destroy(writer);
	reader->destroy(reader);
	source_deinit(&source);
	model_deinit(&model);
	return error;
}

/* Making records up. */

static uint64_t random_number(void)
{
	return test_random() >> test_random_below(64);
}

static struct bytes random_bytes(void)
{
	static uint8_t pool[300];

	pool[test_random_below(sizeof(pool))] = 0xa5;
	return bytes_of(pool, test_random_below(test_random_below(8) ? 8 : sizeof(pool)));
}

static string_id numbered_string(struct model *model, const char *prefix, uint64_t number)
{
	AUTO_FREE char *text = xasprintf("%s%" PRIu64, prefix, number);

	return model_intern_string(model, bytes_of_string(text));
}

static struct object *random_object(struct model *model)
{
	AUTO_FREE char *path = xasprintf("/lib%d.so", (int)test_random_below(5));

	return model_intern_object(model,
				   &(struct object_identity){ .machine = model->machines.items[0],
							      .path = bytes_of_string(path) });
}

static struct thread *random_thread(struct model *model)
{
	return model_intern_thread(model, model->machines.items[0], 7,
				   (int32_t)test_random_below(9) - 1);
}

static frame_id random_frame(struct model *model)
{
	uint64_t offset = test_random_below(40);
	struct frame frame = {
		.address = 0xffffffff00000000 + offset,
		.location = model_intern_location(
			model, (struct location_key){ offset, random_object(model)->id }),
		.mode = (uint8_t)test_random_below(MODE_GUEST_USER + 1),
		.origin = (uint8_t)test_random_below(FRAME_DECODED + 1),
		.is_return = offset % 2,
	};
	struct names names = { .vaddr = offset - 3, .level = NAMES_FULL, .has_vaddr = true };

	names.function = model_intern_function(
		model, (struct function){ .name = numbered_string(model, "f", offset / 4) });
	for (uint32_t depth = 0; depth < offset % 4; depth++)
		names.scope = model_intern_scope(
			model, (struct scope){ names.scope, numbered_string(model, "inline", depth),
					       numbered_string(model, "file", offset % 3),
					       (uint32_t)offset, depth, (uint32_t)offset / 2,
					       numbered_string(model, "_Z", depth) });
	model_location(model, frame.location)->names = names;
	return model_intern_frame(model, frame);
}

static void make_up_sample(struct model *model, struct sample *sample, struct branch *branch)
{
	sample->fields = test_random() & (BIT(SAMPLE_FIELD_COUNT) - 1) &
			 (test_random_below(2) ? 0x1f : ~0ULL);
	for (uint64_t depth = test_random_below(6); depth && sample_has(sample, SAMPLE_STACK);
	     depth--)
		sample->stack = model_intern_stack(model, sample->stack, random_frame(model));
	sample->stack_end = sample->stack ? test_random_below(STACK_END_COUNT) : 0;
	if (sample_has(sample, SAMPLE_IP))
		sample->ip = sample->stack % 2 ? model_stack(model, sample->stack)->frame :
						 random_frame(model);
	if (sample_has(sample, SAMPLE_TARGET))
		sample->target = random_frame(model);
	if (sample_has(sample, SAMPLE_PERIOD))
		sample->period = test_random_below(3);
	if (sample_has(sample, SAMPLE_BRANCHES)) {
		*branch = (struct branch){ random_frame(model), random_frame(model),
					   random_number() };
		sample->branches = branch;
		sample->branch_count = test_random_below(2);
	}
	for (enum sample_field field = SAMPLE_FIRST_NUMBER; field < SAMPLE_FIELD_COUNT; field++) {
		if (sample_has(sample, field) && field < SAMPLE_FIRST_BYTES)
			sample_set_number(sample, field, random_number());
		else if (sample_has(sample, field))
			sample_set_bytes(sample, field, random_bytes());
	}
}

static void make_up_record(struct model *model, struct record *record, struct branch *branch)
{
	record_clear(record);
	record->type =
		RECORD_SAMPLE +
		(test_random_below(2) ? 0 : test_random_below(RECORD_MACHINE_END - RECORD_SAMPLE));
	record->machine = model->machines.items[0];
	record->event = model->events.items[test_random_below(model->events.count)];
	record->misc = (uint16_t)test_random_below(3);
	record->late = !test_random_below(9);
	record->time = random_number();
	record->has_time = record->time;
	record->cpu = (uint32_t)test_random_below(3) * 200;
	record->has_cpu = record->cpu;
	record->thread = test_random_below(4) ? random_thread(model) : NULL;
	if (record->type == RECORD_SAMPLE)
		make_up_sample(model, &record->sample, branch);
	for (const struct record_member *member = record_members(record->type); member->kind;
	     member++) {
		if (member->kind == MEMBER_NUMBER)
			record_member_at(record, member, uint64_t) = random_number();
		else if (member->kind == MEMBER_BYTES)
			record_member_at(record, member, struct bytes) = random_bytes();
		else if (member->kind == MEMBER_THREAD)
			record_member_at(record, member, struct thread *) = random_thread(model);
		else
			record_member_at(record, member, struct object *) = random_object(model);
	}
}

static void init_with_events(struct model *model)
{
	model_init(model);

	struct machine *machine = model_add_machine(model);

	event_set_name(model_add_event(model, machine), bytes_of_string("one"));
	event_set_name(model_add_event(model, machine), bytes_of_string("two"));
}

static void make_up_stream(int records, uint32_t cap, struct sink *sink, struct buffer *description)
{
	struct model model;
	struct record record;
	struct branch branch;

	init_with_events(&model);
	model.table_cap = cap;
	sink_init(sink, -1);

	struct stream_writer *writer = stream_writer_create(&model, sink);

	while (records--) {
		make_up_record(&model, &record, &branch);
		describe(&model, &record, description);
		stream_write(writer, &record);
		if (model_is_full(&model))
			model_reset(&model);
	}
	stream_write(writer, &(struct record){ .type = RECORD_END });
	stream_writer_destroy(writer);
	model_deinit(&model);
}

TEST(every_field_comes_back_whichever_side_resets_its_tables)
{
	static const uint32_t caps[] = { 64, 1000, 1 << 20 };

	for (size_t i = 0; i < ARRAY_SIZE(caps) * ARRAY_SIZE(caps); i++) {
		AUTO_BUFFER struct buffer written = {}, read = {};
		struct sink sink;

		make_up_stream(1500, caps[i / ARRAY_SIZE(caps)], &sink, &written);
		CHECK_OK(read_back(buffer_view(&sink.buffer), caps[i % ARRAY_SIZE(caps)], &read,
				   NULL));
		CHECK(bytes_equal(buffer_view(&written), buffer_view(&read)));
		sink_deinit(&sink);
	}
}

TEST(resets_that_spare_all_but_the_stacks_change_nothing)
{
	AUTO_BUFFER struct buffer written = {}, read = {};
	struct model model;
	struct record record;
	struct branch branch;
	struct sink sink;

	init_with_events(&model);
	model.unneeded = NEED_DISTINCT_STACKS;
	model.table_cap = 1000;
	sink_init(&sink, -1);

	struct stream_writer *writer = stream_writer_create(&model, &sink);

	for (int i = 0; i < 1500; i++) {
		make_up_record(&model, &record, &branch);
		describe(&model, &record, &written);
		if (i % 10 == 0) {
			model_keep(&model, &record);
			model_reset(&model);
		}
		stream_write(writer, &record);
	}
	CHECK(1 < model.frame_epoch && model.frame_epoch < model.epoch / 2);
	stream_write(writer, &(struct record){ .type = RECORD_END });
	CHECK_OK(read_back(buffer_view(&sink.buffer), 300, &read, NULL));
	CHECK(bytes_equal(buffer_view(&written), buffer_view(&read)));
	stream_writer_destroy(writer);
	sink_deinit(&sink);
	model_deinit(&model);
}

TEST(a_stream_cut_at_any_byte_is_damaged_and_gives_only_whole_records)
{
	AUTO_BUFFER struct buffer written = {};
	struct sink sink;

	make_up_stream(25, 64, &sink, &written);
	for (size_t size = 1; size < sink.buffer.size; size++) {
		AUTO_BUFFER struct buffer read = {}, joined = {};
		struct error *error = read_back(bytes_of(sink.buffer.data, size), 1000, &read,
						NULL);

		CHECK(error && error->kind == ERROR_CUT);
		CHECK(bytes_equal(bytes_of(written.data, read.size), buffer_view(&read)));
		error_free(error);

		/* Nor does a whole stream after it hide the cut. */
		buffer_put(&joined, sink.buffer.data, size);
		buffer_put_bytes(&joined, buffer_view(&sink.buffer));
		error = read_back(buffer_view(&joined), 1000, &read, NULL);
		CHECK(error);
		error_free(error);
	}
	sink_deinit(&sink);
}

/* The text describes the records that were given to the writer. Neither file may ever change. */
TEST(a_stored_stream_of_version_1_with_every_record_and_field_still_opens_whole)
{
	AUTO_BUFFER struct buffer stream = {}, written = {}, read = {};

	CHECK_OK(file_read("fixtures/version-1/every-record.trace", &stream));
	CHECK_OK(file_read("fixtures/version-1/every-record.txt", &written));
	CHECK_OK(read_back(buffer_view(&stream), 1000, &read, NULL));
	CHECK_TEXT(buffer_string(&written), buffer_string(&read));
}

TEST(a_kept_record_means_the_same_after_a_reset)
{
	struct model model;
	struct record record;
	struct branch branch;

	init_with_events(&model);
	for (int i = 0; i < 300; i++) {
		AUTO_BUFFER struct buffer before = {}, after = {};

		make_up_record(&model, &record, &branch);

		AUTO_FREE struct record *clone = record_clone(&record);

		describe(&model, clone, &before);
		model_keep(&model, clone);
		model_reset(&model);
		describe(&model, clone, &after);
		CHECK_TEXT(buffer_string(&before), buffer_string(&after));
	}
	model_deinit(&model);
}

/* A machine, an event "ev" and a thread, then `records`, as tracepipe-stream(5) lays them out. */
static void spell_stream(struct buffer *out, struct bytes records)
{
	buffer_put_bytes(out, LITERAL(HEADER "\x08\x09\0\0\0\0\0\0\0\0\0"
					     "\x0a\x08\1\2ev\0\0\0\0"
					     "\x0c\x03\1\5\6"));
	buffer_put_bytes(out, records);

	size_t size = out->size;

	buffer_put_bytes(out, LITERAL("\x02\x08"));
	buffer_put_le64(out, size);
}

TEST(records_and_fields_of_a_later_release_are_passed_on_unchanged)
{
	AUTO_BUFFER struct buffer stream = {}, text = {};
	struct sink copy;

	/* A record of type 60 at time 4, and a sample with period 9 and a field of type 21. */
	spell_stream(&stream, LITERAL("\x78\x06\x03\x08\1abc"
				      "\x20\x0a\x0a\1\1\x0a\x10\x09\x2a\2xy"));
	sink_init(&copy, -1);
	CHECK_OK(read_back(buffer_view(&stream), 1000, &text, &copy));
	CHECK(bytes_equal(buffer_view(&stream), buffer_view(&copy.buffer)));
	CHECK(strstr(buffer_string(&text), " 6 ev 10 9 0 "));
	sink_deinit(&copy);
}

TEST(values_of_a_later_release_are_passed_on_unchanged)
{
	AUTO_BUFFER struct buffer stream = {}, text = {};
	struct sink copy;

	/* An object of kind 40, a frame found in way 99, and a stack that ends for reason 77. */
	spell_stream(&stream, LITERAL("\x0e\x0b\1\x28\1x\0\0\0\0\0\0\0"
				      "\x16\x04\1\0\7\0"
				      "\x18\x04\1\7\xb0\x0c"
				      "\x1a\x02\0\1"
				      "\x20\x07\x0a\1\1\x06\2\x4d\1"));
	sink_init(&copy, -1);
	CHECK_OK(read_back(buffer_view(&stream), 1000, &text, &copy));
	/* The writer defines the thread later than spell_stream() does. */
	CHECK(copy.buffer.size == stream.size);
	CHECK(memmem(copy.buffer.data, copy.buffer.size, "\x0e\x0b\1\x28\1x", 6));
	CHECK(memmem(copy.buffer.data, copy.buffer.size, "\x18\x04\1\7\xb0\x0c", 6));
	CHECK(memmem(copy.buffer.data, copy.buffer.size, "\x06\2\x4d\1", 4));
	sink_deinit(&copy);
}

TEST(a_definition_may_end_in_fields_of_a_later_release)
{
	AUTO_BUFFER struct buffer stream = {}, text = {};

	spell_stream(&stream, LITERAL("\x0c\x07\1\5\7\x2a\2xy"));
	CHECK_OK(read_back(buffer_view(&stream), 1000, &text, NULL));
}

static void check_refused(struct bytes stream, const char *cause)
{
	AUTO_BUFFER struct buffer text = {};
	struct error *error = read_back(stream, 1000, &text, NULL);

	CHECK(error && error->kind == ERROR_FAILED && strstr(error->message, cause));
	error_free(error);
}

TEST(what_must_be_understood_and_a_newer_version_are_refused)
{
	AUTO_BUFFER struct buffer record = {}, field = {}, extra = {}, definition = {};

	spell_stream(&record, LITERAL("\x79\x01\0"));
	check_refused(buffer_view(&record), "a record of type 60 needs a later release");
	spell_stream(&field, LITERAL("\x20\x05\x08\1\0\x2b\0"));
	check_refused(buffer_view(&field), "a sample field of type 21 needs a later release");
	spell_stream(&extra, LITERAL("\x0c\x05\1\5\7\x2b\0"));
	check_refused(buffer_view(&extra), "a definition's field of type 21 needs a later release");
	spell_stream(&definition, LITERAL("\x1e\0"));
	check_refused(buffer_view(&definition), "a definition of type 15 needs a later release");
	check_refused(LITERAL("\x89TRPIPE\n\2\0\0\0"), "version 2");
}
