/* Turns ranges of instructions into branches. */
#pragma once

#include <opencsd/c_api/opencsd_c_api.h>

#include "lib/hwtrace/coresight/tracers.h"
#include "lib/hwtrace/coresight/waypoint.h"

/* Instructions that ran in a line. */
struct range {
	uint64_t start, end;
	uint32_t count;
	uint8_t last_size;
	enum isa isa;
	uint16_t flags; /* of the last, if it is a branch that was taken; else 0 */
};

struct ranges {
	struct decoding *decoding;
	const struct tracer *tracer;
	struct context context;
	bool is_timed;
	uint64_t time;

	/* What has run since the last step. A branch waits here until its target shows. */
	struct held {
		uint64_t from;
		uint32_t instructions;
		uint16_t flags;
		uint8_t size;
		uint32_t cycles;
	} held;
	uint64_t next; /* the address after the last range; 0 outside the trace */
	bool is_lost; /* trouble has been told of, and no range has come since */
};

void ranges_begin(struct ranges *ranges, struct decoding *decoding, const struct tracer *tracer);

static inline uint16_t ranges_branch_flags(enum waypoint_kind kind, bool is_conditional)
{
	switch (kind) {
	case WAYPOINT_CALL: return FLAGS_OF_CALL;
	case WAYPOINT_RETURN: return FLAGS_OF_RETURN;
	case WAYPOINT_EXCEPTION_RETURN: return FLAGS_OF_RETURN | SAMPLE_FLAG_INTERRUPT;
	default: return SAMPLE_FLAG_BRANCH | (is_conditional ? SAMPLE_FLAG_CONDITIONAL : 0);
	}
}

void ranges_add(struct ranges *ranges, const struct range *range);

/* The address is where it would return to, or 0 if that is not known. */
void ranges_take_exception(struct ranges *ranges, uint32_t number, uint64_t address);
void ranges_take_exception_return(struct ranges *ranges);
void ranges_take_context(struct ranges *ranges, const ocsd_pe_context *context);
void ranges_take_timestamp(struct ranges *ranges, uint64_t ticks);
void ranges_take_cycles(struct ranges *ranges, uint32_t cycles);

/* Takes what OpenCSD has decoded of ETMv3 or PTM. */
void ranges_take(struct ranges *ranges, const ocsd_generic_trace_elem *element);

/* Ends the trace here, with an error unless `trouble` is TROUBLE_NONE. */
void ranges_break(struct ranges *ranges, enum trouble trouble, uint64_t address);
