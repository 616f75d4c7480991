/* Threads and processes, as far as the records so far have described them. */
#pragma once

#include "lib/base/table.h"
#include "lib/model/machine.h"

#define COMM_SIZE 64 /* the kernel's limit is 16, but other recorders write more */

typedef uint32_t thread_id;

struct thread {
	thread_id id; /* changes at a reset */
	struct machine *machine;
	int32_t pid, tid;

	/* Outlives resets and is never reused: it changes when a fork takes over the IDs. */
	uint64_t serial;

	char comm[COMM_SIZE]; /* ":TID" until a record names the thread, as in perf */
	bool has_comm;
	uint64_t comm_stamp; /* equal stamps mean equal names, in any thread */

	struct thread *leader; /* the thread whose tid is this pid; it may be this one */
	struct space space; /* of the process; only the leader's is used */
	/* A leader's program is the first file of code that is mapped after an exec. */
	uint64_t exe_address; /* where that is mapped; 0 if it is not known */
	struct build_id exe_build_id;

	char *jitdump; /* of a leader: the jit-PID.dump that it mapped to announce it, or NULL */
	uint64_t jitdump_time; /* when it did; 0 if that was before the recording */

	uint64_t exit_number; /* which exit of the recording this one was; 0 while it lives */
	bool kept; /* across the coming reset */
};

struct thread_row {
	struct thread_key {
		uint32_t machine;
		int32_t pid, tid;
		uint32_t zero;
	} key;
	struct thread *thread;
};

struct threads {
	TABLE(struct thread_row) all;
	struct thread *latest; /* that was asked for: records come in runs from one thread */
	uint64_t serials, exits;
	uint64_t exits_at_sweep;
};

void threads_deinit(struct threads *threads);

struct thread *threads_look_up(struct threads *threads, struct machine *machine, int32_t pid,
			       int32_t tid);

/* Adds the thread if it is new. A pointer lasts until a reset after the thread's exit. */
static inline struct thread *threads_get(struct threads *threads, struct machine *machine,
					 int32_t pid, int32_t tid)
{
	const struct thread *latest = threads->latest;

	if (!latest || latest->tid != tid || latest->pid != pid || latest->machine != machine)
		threads->latest = threads_look_up(threads, machine, pid, tid);
	return threads->latest;
}

void threads_set_comm(struct threads *threads, struct thread *thread, struct bytes comm);

/* `child` starts afresh, with its parent's name. */
void threads_fork(struct threads *threads, struct thread *child, const struct thread *parent);

void threads_exit(struct threads *threads, struct thread *thread);

/*
 * Frees the threads that are not `kept`, if they are long gone or their machine has ended. The
 * others are renumbered, and their machines are marked as kept.
 */
void threads_sweep(struct threads *threads);

static inline struct space *thread_space(const struct thread *thread)
{
	return &thread->leader->space;
}
