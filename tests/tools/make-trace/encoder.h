/* Encodes a run as a processor's tracer would. One instruction takes one tick of every clock. */
#pragma once

#include "tests/tools/make-trace/file.h"
#include "tests/tools/make-trace/run.h"

#define CPU_COUNT 2
#define RETURNS_MAX 8

/* All are numbers, since the command line gives them as NAME=NUMBER. */
struct choices {
	uint64_t repeat; /* the run this often, as two threads in turn if `per_cpu` */
	uint64_t megabytes; /* or until the trace is this large */
	uint64_t per_cpu; /* a buffer for each CPU; the thread moves at each interrupt */
	uint64_t timeless, cycles, no_return_stack, snapshots, raw, hardware_ids;
	uint64_t sync; /* bytes between synchronization points */
	uint64_t interrupt, overflow, truncate; /* after every so many instructions */
	uint64_t sampled; /* each interrupt takes a sample of another event */
	uint64_t ticks; /* at the start */
	uint64_t damage; /* the seed for spoiling one byte in 200 */
};

/* The tracer of one CPU. */
struct tracer {
	const struct choices *choices;
	struct buffer out;
	int32_t cpu, tid;
	uint64_t now, last_timing;
	size_t last_sync;
	uint64_t last_address;
	uint8_t outcomes, outcome_count;
	uint64_t returns[RETURNS_MAX];
	size_t return_count;
};

struct encoder {
	void (*describe)(struct file *file, const struct choices *choices);
	/* The kernel starts the tracer, after which the thread has yet to `enter` its code. */
	void (*start)(struct tracer *tracer);
	void (*enter)(struct tracer *tracer, uint64_t address);
	/* `next` is 0 after a system call. */
	void (*execute)(struct tracer *tracer, const struct executed *instruction, uint64_t next);
	void (*interrupt)(struct tracer *tracer, uint64_t address);
	/* Trace is lost, up to an address. It may be NULL. */
	void (*overflow)(struct tracer *tracer, uint64_t address);
	/* Leaves in `out` what the sink would hold, and gives the AUX record's flags. */
	uint64_t (*stop)(struct tracer *tracer);
};

extern const struct encoder encoder_pt, encoder_etm;

/* Both processors leave out the target of a return that goes where its call said. */
void tracer_push_return(struct tracer *tracer, uint64_t address);

/*
 * Adds a run's records to a file. Lines of "TID FROM TO" go to `branches`, and addresses to
 * `instructions`.
 */
void encode_run(const struct encoder *encoder, const struct choices *choices, const struct run *run,
		struct file *file, struct buffer *branches, struct buffer *instructions);
