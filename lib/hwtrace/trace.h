/* All that a first pass over a recording learns of one machine's hardware trace. */
#pragma once

#include "lib/base/cursor.h"
#include "lib/hwtrace/buffers.h"
#include "lib/hwtrace/code.h"
#include "lib/hwtrace/itrace.h"
#include "lib/hwtrace/step.h"
#include "lib/model/clock.h"

#define PERF_RECORD_AUXTRACE_INFO 70

/* A PERF_RECORD_AUX_OUTPUT_HW_ID. */
struct source_id {
	int32_t cpu;
	uint64_t value;
};

/* Bytes of a buffer that can be decoded without those before them. */
struct stretch {
	uint64_t start, end; /* positions */
	const struct aux_chunk *chunk; /* in which it starts; NULL if it is empty */
	const struct aux_report *report; /* NULL unless it lies within one */
	uint32_t source; /* the decoder's number for what wrote it */
	bool resumes; /* the stretch before has told of its first packets already */
	enum trouble trouble; /* to be told of at its end */
};

/* Stretches whose samples come out in this order. Lanes are merged by time. */
struct lane {
	const struct aux_buffer *buffer;
	VECTOR(struct stretch) stretches;
};

struct trace {
	const struct machine *machine;
	struct history history;
	struct tick_clock clock;
	VECTOR(struct aux_buffer) buffers;
	VECTOR(struct aux_report) reports; /* until they are handed to their buffers */
	VECTOR(struct source_id) source_ids;
	struct bytes info; /* the body of the AUXTRACE_INFO record */

	/* Once the first pass is over. */
	const struct decoder *decoder;
	void *settings; /* the decoder's */
	const struct event *event; /* that recorded it; NULL if it is not known */
	struct itrace itrace;
	struct code *code;
	VECTOR(struct lane) lanes;
};

void trace_deinit(struct trace *trace);

/* Learns from a record of the trace's machine, other than AUX data. */
void trace_add(struct trace *trace, const struct record *record);

/* The buffer that a RECORD_AUX_DATA belongs to, added if it is new. */
struct aux_buffer *trace_buffer(struct trace *trace, const struct record *record);

/* Picks the decoder, has it read its settings, and hands each report to its buffer. */
MUST_CHECK struct error *trace_finish(struct trace *trace, const struct model *model);

/* For decoders. */

/* What the recording says of its processor, or "". The caller frees it. */
char *trace_cpuid(const struct trace *trace);

struct lane *trace_add_lane(struct trace *trace, const struct aux_buffer *buffer);

/* Cuts a buffer where its bytes do not follow on, or the kernel reports trouble. */
void trace_cut_at_trouble(const struct aux_buffer *buffer, struct lane *cuts);

/* Cuts it wherever the hardware was stopped too, and leaves out what lies between. */
void trace_cut_at_reports(const struct aux_buffer *buffer, struct lane *cuts);

/* The context at the start of a stretch, as far as the kernel's records tell. */
struct context trace_context(const struct trace *trace, const struct aux_buffer *buffer,
			     const struct stretch *stretch, uint64_t time);
