/* A table with a row for each system call: how often, how many errors, how long. */
#pragma once

#include "formats/table/sheet.h"
#include "lib/base/strings.h"
#include "lib/profile/durations.h"
#include "lib/syscalls/call.h"

struct syscall_total {
	const char *name;
	uint64_t count, errors;
	struct durations durations; /* of the calls whose entry and exit were both seen */
};

/* Zeroed, it is empty. */
struct syscall_summary {
	struct strings names;
	VECTOR(struct syscall_total) totals; /* by the number of the name - 1 */
	struct buffer name;
};

void syscall_summary_deinit(struct syscall_summary *summary);
void syscall_summary_add(struct syscall_summary *summary, const struct syscall_call *call);

/* The longest in total comes first. Nothing can be added afterwards. */
void syscall_summary_put(struct syscall_summary *summary, enum sheet_format format,
			 struct buffer *out);
