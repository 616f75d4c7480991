/* Fields and text from tracefs formats. */
#include "lib/model/model.h"
#include "lib/tracepoint/format.h"
#include "lib/tracepoint/text.h"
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
	struct tracepoint_kernel kernel = { bytes_of_string("0xab : \"idle\\n\"\n") };
	struct tracepoint_text *text = tracepoint_text_create(event, &kernel);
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

/* The payload's first part, as the kernel would declare it. */
struct entry {
	uint16_t common_type;
	int16_t small;
	int32_t count;
	uint64_t where, args[2];
};

#define FORMAT(...) LAYOUT "print fmt: " #__VA_ARGS__ "\n"

/* The compiler and the C library say what a format should give. */
#define CHECK_AS_C(...)                                                                   \
	for (int round = 0; round < 100; round++) {                                       \
		uint8_t payload[PAYLOAD_SIZE] = {};                                       \
		struct entry entry, *REC = &entry;                                        \
                                                                                          \
		for (size_t at = 0; at < sizeof(entry); at += 8)                          \
			store_le64(payload + at, test_random() >> test_random_below(64)); \
		memcpy(&entry, payload, sizeof(entry));                                   \
                                                                                          \
		struct sample sample = sample_of(payload);                                \
		AUTO_FREE char *expected = xasprintf(__VA_ARGS__);                        \
                                                                                          \
		check_text(expected, event_of(FORMAT(__VA_ARGS__)), &sample);             \
		model_deinit(&model);                                                     \
	}

TEST(conversions_print_what_printf_does)
{
	CHECK_AS_C("%d %i %u %hd %hhu %ld%%", REC->small, REC->count, REC->count, REC->small,
		   (uint8_t)REC->count, (long)REC->count);
	CHECK_AS_C("0x%08lx %#x %#012lX %#o %05u", REC->where, REC->count, REC->args[1], REC->count,
		   REC->count);
	CHECK_AS_C("[%-12d] [%12d] [%+d] [%012d] [%.5d] [%*d]", REC->count, REC->count, REC->small,
		   REC->count, REC->small, REC->count & 15, REC->small);
	CHECK_AS_C("\"%-5s\" [%5s] %.*s %c", "ab",
		   "a"
		   "b",
		   REC->count & 3, "abcd", 'a' + (REC->count & 7));
}

TEST(expressions_have_the_precedence_and_the_types_of_c)
{
	CHECK_AS_C("%d %lu", REC->small * 3 - 2 - REC->count / 7 % 5, REC->where >> 3 << 1);
	CHECK_AS_C("%x %d", (REC->count & (1 | 8)) ^ ~REC->small, -REC->small >> 2);
	CHECK_AS_C("%s", !REC->count ? "none" : REC->count < 0 ? "less" : "more");
	CHECK_AS_C("%d %d", REC->where > 5 && REC->small <= 0, REC->small >= 9 || !REC->where);
	CHECK_AS_C("%lx %u", REC->args[REC->count & 1], (unsigned short)REC->count + 0x10U);
}

/* The payload has small=9, count=0, where=0xab, and args of the bytes 1 to 16. */
static void check_format(const char *expected, const char *format)
{
	uint8_t payload[PAYLOAD_SIZE] = { [2] = 9, [8] = 0xab, [44] = 3, [46] = 4 };
	struct sample sample = sample_of(payload);
	AUTO_FREE char *whole = xasprintf("%sprint fmt: %s\n", LAYOUT, format);

	for (uint8_t i = 0; i < 16; i++)
		payload[16 + i] = i + 1;
	check_text(expected, event_of(whole), &sample);
	model_deinit(&model);
}

/* The expected texts follow the kernel's printk-formats.rst, and perf for arrays. */
TEST(the_kernels_helpers_and_pointer_conversions_are_followed)
{
	check_format("A|0x8",
		     "\"%s\", __print_flags(REC->small, \"|\", { 1, \"A\" }, { 2, \"B\" })");
	check_format("nine 0x0",
		     "\"%s %s\", __print_symbolic(REC->small, { (1 << 3) + 1, \"nine\" }),"
		     "__print_symbolic(REC->count, { LATER, \"x\" }, { -1, ((void *)0) })");
	check_format("sh 3 idle",
		     "\"%s %d %s\\n\", __get_str(path), __get_dynamic_array_len(path), REC->where");
	check_format("01 02 0102 3 4",
		     "\"%s %s %s\", __print_hex(REC->args, 2), __print_hex_str(REC->args, 2),"
		     "__print_array(__get_rel_dynamic_array(list), 2, sizeof(u16))");
	check_format("00040003 0-1,18", "\"%s %s\", __get_bitmask(list), __get_cpumask(list)");
	check_format("0xab 0xab (nil)",
		     "\"%p %pS %p\", REC->where, (void *)REC->where, REC->count");
	check_format("1.2.3.4 01:02:03:04:05:06 01-02-03",
		     "\"%pI4 %pM %*phD\", REC->args, REC->args, 3, REC->args");
	check_format("102:304:506:708:90a:b0c:d0e:f10 01020304-0506-0708-090a-0b0c0d0e0f10",
		     "\"%pI6c %pU\", REC->args, REC->args");
	check_format("page=? 9",
		     "\"page=%p %d\", (struct page *)vmemmap_base + REC->count, REC->small");
}

TEST(a_format_that_fails_on_a_payload_shows_the_fields)
{
	static const char *const formats[] = {
		"\"%d\", 100 / REC->count",
		"\"%d\", 100 % REC->count",
		"\"%ld\", (1L << 63) / (REC->count - 1)",
		"\"%lu\", REC->args[REC->small]",
		"\"%lu\", REC->args[-1]",
		"\"%s\", __print_hex(REC->args, REC->where)",
		"\"%s\", __print_array(REC->args, 1, REC->count)",
		"\"%pI6\", REC->comm",
		"\"%n\", REC->where",
		"\"%d %d\", REC->count",
		"\"%d\", jiffies_to_msecs(REC->count)",
		"\"%d\", (REC->count",
		"\"%d",
	};
	const char *fields = "small=9 count=0 where=0xab args={578437695752307201,"
			     "1157159078456920585} comm=sh path=sh list={3,4}";
	AUTO_BUFFER struct buffer deep = {};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		check_format(fields, formats[i]);
	buffer_put_string(&deep, "\"%d\", ");
	buffer_fill(&deep, '(', MIB(1));
	check_format(fields, buffer_string(&deep));
}

TEST(a_choice_that_leaves_out_its_first_value_may_be_nested_deeply)
{
	AUTO_BUFFER struct buffer format = {};

	buffer_put_string(&format, "\"%d %d\", REC->count ?: 7, ");
	buffer_fill(&format, '(', 60);
	buffer_put_string(&format, "REC->small");
	for (int i = 0; i < 60; i++)
		buffer_put_string(&format, " ?: 1)");
	check_format("7 9", buffer_string(&format));
}
