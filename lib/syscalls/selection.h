/* A choice of system calls, from a list of names, globs and classes such as %file. */
#pragma once

#include "lib/base/error.h"
#include "lib/syscalls/signature.h"

struct syscall_term {
	char *pattern;
	const struct syscall_class *class; /* NULL for a name or glob */
	bool excludes;
};

/* Zeroed, it has every call. */
struct syscall_selection {
	VECTOR(struct syscall_term) terms;
};

void syscall_selection_deinit(struct syscall_selection *selection);

/* A ! excludes all that follow it in the list. A term must match a call of some architecture. */
MUST_CHECK struct error *syscall_selection_parse(struct syscall_selection *selection,
						 const char *list);

bool syscall_selection_has(const struct syscall_selection *selection, const struct syscall *call);
