/* The "tracing data" of a recording. What is malformed costs only the formats after it. */
#include "formats/perf/tracing.h"

#include "formats/perf/encode.h"
#include "formats/perf/layout.h"
#include "lib/base/cursor.h"
#include "lib/tracepoint/format.h"

#define TRACING_MAGIC "\x17\x08\x44tracing"
#define TRACING_PAGE_SIZE 4096

struct tracing_search {
	uint64_t id; /* of the format that is wanted */
	struct bytes system, format;
	struct tracepoint_kernel kernel;
};

static void search_system(struct cursor *cursor, struct bytes system, struct tracing_search *search)
{
	for (uint32_t left = cursor_u32(cursor); left && !cursor->failed; left--) {
		struct bytes format = cursor_bytes(cursor, cursor_u64(cursor));
		uint64_t id;

		if (tracepoint_format_id(format, &id) && id == search->id) {
			search->system = system;
			search->format = format;
		}
	}
}

static struct tracing_search search_tracing_data(const struct machine *machine, uint64_t id)
{
	const struct feature *feature = machine_feature(machine, PERF_FEATURE_TRACING_DATA);
	struct tracing_search search = {
		.id = id, .kernel.word_size = machine->arch ? machine->arch->word_size : 8
	};

	if (!feature || !bytes_start_with(feature->data, TRACING_MAGIC))
		return search;

	struct cursor cursor = cursor_over(feature->data, 0, false);

	cursor_string(&cursor); /* the magic and a version */
	cursor.big_endian = cursor_u8(&cursor);
	cursor_skip(&cursor, 1 + 4); /* the sizes of the recorder's longs and pages */
	for (int i = 0; i < 2; i++) { /* header_page and header_event */
		cursor_string(&cursor);
		cursor_skip(&cursor, cursor_u64(&cursor));
	}
	search_system(&cursor, bytes_of_string("ftrace"), &search);
	for (uint32_t left = cursor_u32(&cursor); left && !cursor.failed; left--)
		search_system(&cursor, cursor_string(&cursor), &search);
	cursor_skip(&cursor, cursor_u32(&cursor)); /* kallsyms, long empty */
	search.kernel.strings = cursor_bytes(&cursor, cursor_u32(&cursor));
	return search;
}

void perf_tracing_describe(struct event *event)
{
	if (event->attr.type != PERF_TYPE_TRACEPOINT || event->format)
		return;

	struct tracing_search found = search_tracing_data(event->machine, event->attr.config);
	struct bytes name = tracepoint_format_value(found.format, "name:");
	AUTO_FREE char *full_name = xasprintf("%.*s:%.*s", BYTES_ARG(found.system),
					      BYTES_ARG(name));

	if (!found.format.size)
		return;
	tracepoint_set_format(event, found.format);
	if (!event->name[0])
		event_set_name(event, bytes_of_string(full_name));
}

struct tracepoint_kernel perf_tracing_kernel(const struct machine *machine)
{
	return search_tracing_data(machine, UINT64_MAX).kernel;
}

static bool has_format(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && event->format;
}

static void put_file(struct perf_encoder to, const char *text)
{
	perf_put_u64(to, strlen(text));
	buffer_put_string(to.out, text);
}

/* perf reads no ring-buffer pages, but takes the size of the kernel's longs from their layout. */
static void put_preamble(struct perf_encoder to, unsigned int word_size)
{
	AUTO_FREE char *page =
		xasprintf("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
			  "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
			  "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
			  "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
			  word_size, 8 + word_size, TRACING_PAGE_SIZE - 8 - word_size);

	buffer_put(to.out, TRACING_MAGIC "0.6", sizeof(TRACING_MAGIC "0.6"));
	buffer_put_byte(to.out, to.big_endian);
	buffer_put_byte(to.out, (uint8_t)word_size);
	perf_put_u32(to, TRACING_PAGE_SIZE);
	buffer_put(to.out, "header_page", sizeof("header_page"));
	put_file(to, page);
	buffer_put(to.out, "header_event", sizeof("header_event"));
	put_file(to, "");
}

void perf_tracing_put(const struct model *model, const struct machine *machine, struct buffer *out)
{
	struct perf_encoder to = { out, machine->big_endian };
	struct tracepoint_kernel kernel = perf_tracing_kernel(machine);
	uint32_t count = 0;

	vector_for_each(event, &model->events)
		count += has_format(*event);
	if (!count)
		return;
	put_preamble(to, kernel.word_size);
	perf_put_u32(to, 0); /* ftrace's own events */
	perf_put_u32(to, count); /* each event is a system of one */
	vector_for_each(event, &model->events) {
		if (!has_format(*event))
			continue;
		buffer_put(out, (*event)->name, strcspn((*event)->name, ":"));
		buffer_put_byte(out, 0);
		perf_put_u32(to, 1);
		put_file(to, (*event)->format);
	}
	perf_put_u32(to, 0); /* kallsyms */
	perf_put_u32(to, (uint32_t)kernel.strings.size);
	buffer_put_bytes(out, kernel.strings);
	put_file(to, ""); /* saved command lines */
}
