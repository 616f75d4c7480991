/* Turns steps into samples and error records. */
#pragma once

#include "lib/hwtrace/calls.h"
#include "lib/hwtrace/events.h"
#include "lib/hwtrace/output.h"

#define SIZE_CACHE_BITS 16

/* What all the traces of a recording share. */
struct destination {
	struct hwtrace_output to;
	struct binaries binaries; /* only to raise the notice for a missing one */
	uint64_t time; /* the latest so far */
};

/* A program takes the same few branches over and over, so each is resolved and encoded once. */
struct edge {
	struct edge_key {
		uint64_t from, to;
		uint32_t from_stamp, to_stamp;
		uint64_t flags;
	} key;
	struct sample_code code;
};

/* Where one lane's reader is. */
struct position {
	struct context context;
	struct thread *thread;
	uint32_t epoch; /* in which `thread` holds */
	uint32_t calls; /* the thread's row */
	bool is_lost; /* it has met an address with no code, and no instruction since */
	uint64_t time, address; /* the address is the next to run, or 0 */

	struct tally {
		uint64_t instructions, cycles;
	} since_branch, since_instruction; /* since a sample of that event last carried them */
	uint64_t uncounted; /* instructions since the last sample of them */
	uint64_t due; /* the time of the next */
};

struct thread_calls {
	int32_t tid, cpu; /* the CPU tells the idle threads apart */
	struct calls calls;
};

struct synth {
	const struct trace *trace;
	struct destination *destination;
	uint64_t period; /* in instructions or nanoseconds */
	uint64_t to_skip;
	uint64_t untold; /* errors that got no record of their own */
	uint16_t wanted_flags; /* a branch with none of them is left out */
	bool follows_calls;

	struct event *events[SYNTH_EVENT_COUNT];
	TABLE(struct thread_calls) threads;
	TABLE(object_id) missing_objects; /* of the first pass's model; each has had its error */
	TABLE(struct edge) edges;
	uint32_t edge_guesses[1 << 16]; /* rows */
	uint32_t edge_epoch;
	struct record record;
	struct branch branches[ITRACE_DEPTH_MAX];
	struct frames frames;
	struct known_size {
		uint64_t address;
		uint32_t stamp;
		uint8_t isa, size;
	} sizes[1 << SIZE_CACHE_BITS];
};

struct synth *synth_create(const struct trace *trace, struct machine *machine,
			   struct destination *destination);
void synth_destroy(struct synth *synth);

void synth_enter(struct synth *synth, struct position *position, const struct context *context);

/*
 * Writes what a step gives, and perhaps what those after it at the same time do. It returns the
 * first that it has not taken. The model may be reset between two calls.
 */
const struct step *synth_take(struct synth *synth, struct position *position,
			      const struct batch *batch, const struct step *step);

/* Gives a sample of another event the stacks that G and L ask for, if it has none. */
void synth_add_stacks(struct synth *synth, struct record *record);

static inline struct calls *synth_calls(const struct synth *synth, const struct position *position)
{
	return &synth->threads.rows[position->calls].calls;
}

/* Writes a record with the position's thread, CPU and time. */
void synth_write(struct synth *synth, struct position *position, struct record *record);

/* Errors: errors.c. */

void synth_take_trouble(struct synth *synth, struct position *position, const struct step *step);

/* Sums up the errors that --itrace did not ask for, so that later stages know of them. */
void synth_finish(struct synth *synth);

const char *synth_trouble_name(enum trouble trouble);
