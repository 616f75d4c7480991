/* Turns the ranges of instructions that OpenCSD reports into branches. */
#pragma once

#include <opencsd/c_api/opencsd_c_api.h>

#include "lib/hwtrace/coresight/tracers.h"

struct ranges {
	struct decoding *decoding;
	const struct tracer *tracer;
	struct context context;
	bool is_timed;
	uint64_t time;

	/* What has run since the last step. A branch waits here until its target shows. */
	struct step held;
	uint64_t next; /* the address after the last range; 0 outside the trace */
	bool is_lost; /* trouble has been told of, and no range has come since */
};

void ranges_begin(struct ranges *ranges, struct decoding *decoding, const struct tracer *tracer);
void ranges_take(struct ranges *ranges, const ocsd_generic_trace_elem *element);

/* Ends the trace here, with an error unless `trouble` is TROUBLE_NONE. */
void ranges_break(struct ranges *ranges, enum trouble trouble, uint64_t address);
