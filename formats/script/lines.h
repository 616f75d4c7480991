/* The kinds of line that perf script prints, taken apart. Each part points into its line. */
#pragma once

#include "lib/base/bytes.h"

/* "ADDRESS SYMBOL+0xOFFSET (OBJECT)". All but the address may be missing. */
struct script_frame {
	uint64_t address, offset;
	struct bytes symbol, object; /* empty where perf has "[unknown]" */
	bool has_object; /* even an unknown one, or "(inlined)" in its place */
	bool inlined;

	/* From the line after it, with -F +srcline. */
	struct bytes file;
	uint32_t line;
};

/* "COMM PID/TID [CPU] TIME: PERIOD EVENT: PAYLOAD FRAME". -F can leave out any of them. */
struct script_heading {
	struct bytes comm, event, payload;
	struct bytes other_record; /* "PERF_RECORD_..." and on, in a line that is no sample */
	int32_t pid, tid; /* -1 if neither is shown; with one, both are that one */
	uint32_t cpu;
	uint64_t time, period;
	bool has_cpu, has_time, has_period, has_frame;
	struct script_frame frame; /* of a sample that is shown without its stack */
};

/* False if the line does not start with an address. */
bool script_parse_frame(struct bytes line, struct script_frame *frame);

/* Adds what a line such as "  main.c:12 (inlined)" says to a frame. False if it is none. */
bool script_parse_source(struct bytes line, struct script_frame *frame);

/* Any line is a heading, if only of a thread's name: see script_heading_is_certain(). */
void script_parse_heading(struct bytes line, struct script_heading *heading);

static inline bool script_heading_is_certain(const struct script_heading *heading)
{
	return heading->has_time || heading->other_record.size ||
	       (heading->event.size && heading->tid >= 0);
}
