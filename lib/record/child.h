/* A command to be traced: forked at once, so that it has a pid, and held until all is ready. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "lib/base/error.h"

/* Zeroed, there is none. */
struct child {
	pid_t pid; /* 0 once it has been waited for */
	const char *name;
	char *path; /* of its program */
	int gate; /* a socket: a byte lets it go, and errno comes back if exec fails */
	bool is_held;
};

/* With `divert`, its standard output is our standard error. It gets SIGTERM if we die. */
MUST_CHECK struct error *child_fork(struct child *child, char *const *argv, bool divert);

/* Lets it exec, and returns when it has. */
MUST_CHECK struct error *child_release(struct child *child);

/* Waits for its end, and gives the wait status. One that is still held never runs. */
int child_wait(struct child *child);
