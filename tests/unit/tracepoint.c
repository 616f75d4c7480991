/* Fields and text from tracefs formats. */
#include "lib/model/model.h"
#include "lib/tracepoint/format.h"
#include "lib/tracepoint/interpreter.h"
#include "lib/tracepoint/template.h"
#include "tests/support/test.h"

#define PAYLOAD_SIZE 48
#define LAYOUT                                                                   \
	"name: demo\nID: 7\nformat:\n"                                           \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" \
	"\tfield:short small;\toffset:2;\tsize:2;\tsigned:1;\n"                  \
	"\tfield:int count;\toffset:4;\tsize:4;\tsigned:1;\n"                    \
	"\tfield:const void * where;\toffset:8;\tsize:8;\tsigned:0;\n"           \
	"\tfield:unsigned long args[2];\toffset:16;\tsize:16;\tsigned:0;\n"      \
	"\tfield:char comm[TASK_COMM_LEN];\toffset:32;\tsize:4;\tsigned:1;\n"    \
	"\tfield:__data_loc char[] path;\toffset:36;\tsize:4;\tsigned:1;\n"      \
	"\tfield:__rel_loc u16[] list;\toffset:40;\tsize:4;\tsigned:0;\n\n"

static struct model model;

static struct event *event_of(const char *format)
{
	model_init(&model);

	struct event *event = model_add_event(&model, model_add_machine(&model));

	tracepoint_set_format(event, bytes_of_string(format));
	return event;
}

/* The numbers are left as they are. */
static struct sample sample_of(uint8_t *payload)
{
	store_le16(payload, 7);
	memcpy(payload + 32, "sh\0", 4);
	store_le32(payload + 36, 3 << 16 | 32);
	store_le32(payload + 40, 4 << 16 | 0);
	return (struct sample){ .raw = bytes_of(payload, PAYLOAD_SIZE) };
}

static void check_text(const char *expected, const struct event *event, const struct sample *sample)
{
	struct tracepoint_text *text = tracepoint_text_create(event, &(struct tracepoint_kernel){});
	AUTO_BUFFER struct buffer out = {};

	tracepoint_text_put(text, sample, &out);
	CHECK_TEXT(expected, buffer_string(&out));
	tracepoint_text_destroy(text);
}

TEST(fields_get_the_types_that_their_declarations_say)
{
	uint8_t payload[PAYLOAD_SIZE] = {
		[2] = 0xff, 0xff, 5, [8] = 0xab, [16] = 1, [24] = 2, [44] = 3, [46] = 4
	};
	struct sample sample = sample_of(payload);

	check_text("small=-1 count=5 where=0xab args={1,2} comm=sh path=sh list={3,4}",
		   event_of(LAYOUT), &sample);
}

TEST(a_payload_that_is_too_short_shows_the_fields_that_it_has)
{
	uint8_t payload[PAYLOAD_SIZE] = { [2] = 9 };
	struct sample sample = sample_of(payload);

	sample.raw.size = 6;
	check_text("small=9", event_of(LAYOUT "print fmt: \"%d\", REC->count\n"), &sample);
}

TEST(a_template_prints_what_libtraceevent_does)
{
	struct event *event = event_of(
		LAYOUT
		"print fmt: \"%d %d %u %ld%% 0x%08lx %x %05u %llu \\\"%s\\\" %s.\", REC->small, "
		"REC->count, REC->count, REC->count, ((unsigned long)(REC->where)), "
		"REC->args[1], REC->small, REC->args[0], REC->comm, __get_str(path)\n");
	struct print_template *template = print_template_compile(event);
	struct print_interpreter *library = print_interpreter_create(
		event, &(struct tracepoint_kernel){}, sample_of((uint8_t[PAYLOAD_SIZE]){}).raw);

	CHECK(template);
	if (!library)
		test_skip("built without libtraceevent");
	for (int round = 0; round < 1000; round++) {
		AUTO_BUFFER struct buffer expected = {};
		AUTO_BUFFER struct buffer actual = {};
		uint8_t payload[PAYLOAD_SIZE];

		for (size_t at = 0; at < PAYLOAD_SIZE; at += 8)
			store_le64(payload + at, test_random() >> test_random_below(64));

		struct sample sample = sample_of(payload);

		print_interpreter_put(library, sample.raw, &expected);
		CHECK(print_template_put(template, &sample, &actual));
		CHECK_TEXT(buffer_string(&expected), buffer_string(&actual));
	}
	print_template_destroy(template);
	print_interpreter_destroy(library);
}

TEST(a_format_that_crashes_libtraceevent_shows_the_fields)
{
	uint8_t payload[PAYLOAD_SIZE] = { [2] = 9 };
	struct sample sample = sample_of(payload);

	check_text("small=9 count=0 where=0x0 args={0,0} comm=sh path=sh list={0,0}",
		   event_of(LAYOUT "print fmt: \"%d\", REC->small / REC->count\n"), &sample);
}
