/* The paths of a process's descriptors, as far as its system calls have shown them. */
#pragma once

#include "lib/syscalls/call.h"

struct descriptor {
	char *path; /* NULL if it is not known */
	bool closes_on_exec;
};

struct descriptors {
	size_t holders; /* the threads that share it */
	VECTOR(struct descriptor) all; /* by number */
};

/* With one holder, and the contents of `from` unless that is NULL. */
struct descriptors *descriptors_create(const struct descriptors *from);
void descriptors_release(struct descriptors *descriptors);

void descriptors_forget(struct descriptors *descriptors);

/* Follows what a finished call did to them. */
void descriptors_apply(struct descriptors *descriptors, const struct syscall_call *call);

/* As it was given to open(), so it may be relative. NULL if it is not known. */
static inline const char *descriptors_path(const struct descriptors *descriptors, uint64_t fd)
{
	return fd < descriptors->all.count ? descriptors->all.items[fd].path : NULL;
}
