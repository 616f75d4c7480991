/* Turns steps into samples and error records. */
#pragma once

#include "lib/hwtrace/calls.h"
#include "lib/hwtrace/events.h"

#define SIZE_CACHE_BITS 16

/* Where records go. */
struct outlet {
	struct model *model;
	struct binaries *binaries; /* of that model: it raises the notice for a missing one */
	void (*write)(void *context, const struct record *record);
	void *context;
	uint64_t time; /* the latest so far */
};

/* Where one lane's reader is. */
struct position {
	struct context context;
	struct thread *thread;
	uint32_t epoch; /* in which `thread` holds */
	uint32_t calls; /* the thread's row */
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
	struct outlet *outlet;
	uint64_t period; /* in instructions or nanoseconds */
	uint64_t to_skip;
	uint64_t untold; /* errors that got no record of their own */
	uint16_t wanted_flags; /* a branch with none of them is left out */
	bool follows_calls;

	struct event *events[SYNTH_EVENT_COUNT];
	TABLE(struct thread_calls) threads;
	struct record record;
	struct branch branches[ITRACE_DEPTH_MAX];
	struct places places;
	struct known_size {
		uint64_t address;
		uint32_t stamp;
		uint8_t isa, size;
	} sizes[1 << SIZE_CACHE_BITS];
};

struct synth *synth_create(const struct trace *trace, struct machine *machine,
			   struct outlet *outlet);
void synth_destroy(struct synth *synth);

void synth_enter(struct synth *synth, struct position *position, const struct context *context);

/* Writes what a step gives. The model may be reset between two calls. */
void synth_step(struct synth *synth, struct position *position, const struct batch *batch,
		const struct step *step);

/* Sums up the errors that --itrace did not ask for, so that later stages know of them. */
void synth_finish(struct synth *synth);

const char *synth_trouble_name(enum trouble trouble);
