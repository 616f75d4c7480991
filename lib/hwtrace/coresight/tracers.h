/* The CoreSight tracers of a machine, as AUXTRACE_INFO describes them. It needs no library. */
#pragma once

#include "lib/hwtrace/decoder.h"

#define TRACE_ID_MASK 0x7f
#define FRAME_SIZE 16
#define SOURCE_IS_RAW BIT(31) /* in stretch.source, beside the index of a tracer */

/* Bits of the event's config. */
enum tracer_option {
	TRACER_BRANCH_BROADCAST = 1 << 8,
	TRACER_CYCLE_ACCURATE = 1 << 12,
	TRACER_CONTEXT_ID = 1 << 14,
	TRACER_CONTEXT_ID_EL2 = 1 << 15,
	TRACER_TIMESTAMPS = 1 << 28,
	TRACER_RETURN_STACK = 1 << 29,
};

enum protocol {
	PROTOCOL_ETMV3,
	PROTOCOL_PTM,
	PROTOCOL_ETMV4,
	PROTOCOL_ETE,
};

struct tracer {
	int32_t cpu;
	enum protocol protocol;
	uint8_t trace_id;
	bool has_kernel_clock; /* its time stamps count the kernel's ticks */

	/*
	 * Its registers. The older two protocols have ETMCR, ETMIDR and ETMCCER in the first three.
	 */
	uint32_t config, id0, id1, id2, id8, architecture;
};

struct tracers {
	VECTOR(struct tracer) all;
};

/* `info` is the words of AUXTRACE_INFO. It fails if they are cut short. */
MUST_CHECK struct error *tracers_read(struct tracers *tracers, struct cursor *info, uint32_t *pmu);

/* These three are for the decoder's table. */
struct error *tracers_configure(struct trace *trace, struct cursor *info, uint32_t *pmu);
void tracers_plan(struct trace *trace, const struct aux_buffer *buffer);
void tracers_release(void *tracers);

/*
 * Whether samples take their time from a tracer's time stamps, and not from the kernel's records.
 */
bool tracer_is_timed(const struct trace *trace, const struct tracer *tracer);
