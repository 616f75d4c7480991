/* What each of trace-print's formats offers. */
#pragma once

#include "formats/describe.h"
#include "formats/fields.h"
#include "lib/tracepoint/text.h"

/* The caller keeps it for as long as the printer lives, and may move `time_origin` as it goes. */
struct print_options {
	struct field_choice fields;
	bool shown[RECORD_GROUP_COUNT]; /* the records to print besides samples */
	bool nanoseconds, hides_stacks, full_paths;
	bool several_inputs;
	uint64_t max_stack; /* 0 for no limit */
	uint64_t time_origin;
	struct bytes disassembly; /* of the sample at hand */
	struct bytes blocks, source_line; /* likewise; they are whole lines */
	size_t call_depth; /* likewise */
	struct tracepoint_kernel kernel; /* only its way to find functions */
};

struct printer {
	/* Appends whole lines, or nothing if the format does not show such a record. */
	void (*print)(struct printer *printer, const struct record *record, struct buffer *out);
	void (*destroy)(struct printer *printer);
};

static inline uint64_t print_time(const struct print_options *options, const struct record *record)
{
	return record->time - min(record->time, options->time_origin);
}

/* Whether there are several recordings, so that a line has to say which host it is from. */
static inline bool print_needs_host(const struct print_options *options, const struct model *model)
{
	size_t hosts = options->several_inputs;

	for (size_t i = 0; i < model->machines.count && hosts < 2; i++)
		hosts += !model->machines.items[i]->host;
	return hosts > 1;
}
