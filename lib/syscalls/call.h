/* One system call, from its entry to its exit. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/syscalls/signature.h"

#define SYSCALL_AT_FDCWD (-100)
#define SYSCALL_O_CLOEXEC 02000000

struct syscall_call {
	const struct syscall_table *table;
	const struct syscall *syscall;
	int64_t number;
	int32_t pid, tid;
	const char *comm;

	/* One of them may be missing: the recording began or ended, or events were lost. */
	bool has_entry, has_exit;
	uint64_t time, duration; /* the time is the exit's if there was no entry */
	uint64_t values[SYSCALL_ARGUMENTS]; /* by parameter, at the width and sign of its kind */
	int64_t result;

	struct bytes entry_copies, exit_copies; /* see payload.h */
	bool big_endian;
	const struct descriptors *descriptors; /* as they were before the call */
};

/* The errno of a call that failed or was interrupted, or 0. */
static inline int syscall_errno(const struct syscall_call *call)
{
	return call->has_exit && call->result < 0 && call->result > -4096 ? (int)-call->result : 0;
}

/* Whether a signal interrupted it. The kernel then restarts it, or makes it fail with EINTR. */
static inline bool syscall_was_interrupted(const struct syscall_call *call)
{
	int code = syscall_errno(call);

	return (code >= 512 && code <= 514) || code == 516;
}

static inline bool syscall_has_duration(const struct syscall_call *call)
{
	return call->has_entry && call->has_exit;
}

/* Sets `values` from the argument registers. */
void syscall_set_values(struct syscall_call *call, const uint64_t *registers);

struct syscall_copy {
	struct bytes bytes;
	bool is_cut; /* there was more */
	bool is_end; /* of a list of strings */
	struct bytes rest; /* where later copies for the same parameter are */
};

/* What a parameter pointed to. False if that was not recorded. */
bool syscall_first_copy(const struct syscall_call *call, size_t parameter,
			struct syscall_copy *copy);

/* The next string of a list. */
bool syscall_next_copy(const struct syscall_call *call, size_t parameter,
		       struct syscall_copy *copy);

/* The two descriptors of a KIND_PAIR parameter. */
bool syscall_pair(const struct syscall_call *call, size_t parameter, int32_t pair[2]);
