/* A thread's call stack and latest branches, followed through its trace. */
#pragma once

#include "lib/hwtrace/frames.h"

struct call {
	uint64_t return_address;
	bool is_async; /* the address is of an instruction that has yet to run */
	stack_id stack; /* up to this call, if it is among the `interned` */
};

struct past_branch {
	uint64_t from, to;
	uint16_t flags;
};

/* Zeroed, it is empty. */
struct calls {
	uint32_t image; /* of the view that the addresses belong to */
	VECTOR(struct call) stack; /* root first */
	size_t interned;
	uint32_t epoch;
	bool is_outside; /* the thread has branched to code that a filter leaves out */
	uint64_t left_at; /* where it has entered a kernel that is not traced; else 0 */

	VECTOR(struct past_branch) ring;
	size_t branches_seen;
};

void calls_deinit(struct calls *calls);

/* Forgets everything, as after a gap. */
void calls_restart(struct calls *calls);

void calls_follow(struct calls *calls, const struct step *branch, const struct itrace *itrace);

/* Gives a sample that has its `ip` the stack, at most `depth` frames from the leaf. */
void calls_put_stack(struct calls *calls, struct frames *frames, const struct context *context,
		     size_t depth, struct sample *sample);

/* Fills sample->branches, which has room for `depth`, with the latest branches. */
void calls_put_branches(const struct calls *calls, struct frames *frames,
			const struct context *context, size_t depth, struct sample *sample);

/*
 * The same for a sample that the kernel took. By its time, the trace has gone on into the interrupt
 * that took it, which these leave out.
 */
void calls_put_late_stack(const struct calls *calls, struct frames *frames,
			  const struct context *context, size_t depth, struct sample *sample);
void calls_put_late_branches(const struct calls *calls, struct frames *frames,
			     const struct context *context, size_t depth, struct sample *sample);
