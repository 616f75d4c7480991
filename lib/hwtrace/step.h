/*
 * What decoders make of a trace: small steps that know nothing of the model, so that any thread
 * can produce them. One thread turns them into samples.
 */
#pragma once

#include "lib/hwtrace/history.h"

enum step_kind {
	STEP_BRANCH, /* instructions ran in a line, and the last, at `from`, went to `to` */
	STEP_RUN, /* they ran in a line, and `to` is next */
	STEP_SIGHTING, /* the instruction at `from` ran, and no more is known */
	STEP_CONTEXT, /* batch.contexts[detail] holds from here on */
	STEP_TROUBLE, /* `detail` is an enum trouble, met at `from` */
	STEP_SIGNAL, /* raised at `from`; `to` and then `detail` are its payload */
	STEP_OPERATION, /* batch.operations[detail] */
};

enum trouble {
	TROUBLE_NONE,
	TROUBLE_BAD_PACKET,
	TROUBLE_PEBS,
	TROUBLE_NO_CODE,
	TROUBLE_MISMATCH,
	TROUBLE_ENDLESS_LOOP,
	TROUBLE_OVERFLOW,
	TROUBLE_GAP,
	TROUBLE_TRUNCATED,
	TROUBLE_PARTIAL,
	TROUBLE_COLLISION,
	TROUBLE_NO_SYNC,
	TROUBLE_UNKNOWN_SOURCE,
	TROUBLE_COUNT,
};

/*
 * What a processor tells of beside control flow. A payload is laid out as perf's synthesized events
 * have it.
 */
enum signal {
	SIGNAL_PTWRITE,
	SIGNAL_MWAIT,
	SIGNAL_POWER_ENTRY,
	SIGNAL_EXECUTION_STOP,
	SIGNAL_POWER_EXIT,
	SIGNAL_CORE_RATIO,
	SIGNAL_SYNC,
	SIGNAL_EVENT,
	SIGNAL_INTERRUPT_FLAG,
	SIGNAL_TRANSACTION,
	SIGNAL_COUNT,
};

#define FLAGS_OF_CALL (SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_CALL)
#define FLAGS_OF_RETURN (SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_RETURN)

struct step {
	uint64_t time; /* 0 if unknown */
	uint64_t from, to; /* 0 outside the trace */
	uint32_t instructions, cycles; /* since the last step */
	uint32_t detail;
	uint16_t flags; /* enum sample_flag; of a signal, whether `from` is exact */
	uint8_t kind; /* enum step_kind */
	union {
		uint8_t size; /* of the instruction at `from`, if it ran */
		uint8_t signal; /* enum signal */
	};
};

/* One operation that the hardware picked and followed through the pipeline. */
struct operation {
	uint64_t address, physical_address; /* of its data */
	uint64_t events, data_src;
	uint16_t total_latency, issue_latency, translation_latency, source;
	bool is_memory;
};

/* Bits of operation.events, as Arm numbers them. */
enum operation_event {
	OPERATION_L1_ACCESS = 1 << 2,
	OPERATION_L1_MISS = 1 << 3,
	OPERATION_TLB_ACCESS = 1 << 4,
	OPERATION_TLB_MISS = 1 << 5,
	OPERATION_MISPREDICTED = 1 << 7,
	OPERATION_LLC_ACCESS = 1 << 8,
	OPERATION_LLC_MISS = 1 << 9,
	OPERATION_REMOTE = 1 << 10,
};

struct batch {
	VECTOR(struct step) steps;
	VECTOR(struct context) contexts;
	VECTOR(struct operation) operations;
	struct batch *next;
};

static inline void batch_add_context(struct batch *batch, const struct context *context)
{
	vector_push(&batch->steps, (struct step){ .kind = STEP_CONTEXT,
						  .time = context->time,
						  .detail = (uint32_t)batch->contexts.count });
	vector_push(&batch->contexts, *context);
}

static inline void batch_add_trouble(struct batch *batch, enum trouble trouble, uint64_t address,
				     uint64_t time)
{
	vector_push(&batch->steps, (struct step){ .kind = STEP_TROUBLE,
						  .time = time,
						  .from = address,
						  .detail = trouble });
}
