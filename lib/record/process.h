/* What the kernel says of running processes. */
#pragma once

#include "lib/record/sysfs.h"

/* Whether /proc numbers processes as we do. In a new PID namespace it may not. */
bool process_numbers_are_ours(void);

/* A descriptor that becomes readable when it ends, or -1 and errno. */
int process_open(int pid);

/* Takes such a descriptor, and waits for at most that long. */
bool process_has_ended(int pidfd, int milliseconds);

/* Appends their children, and those of the children, but not ourselves or what we started. */
void process_add_descendants(struct number_list *pids);

/* The nanoseconds that all its threads have run. 0 if it has gone. */
uint64_t process_cpu_time(int pid);

/*
 * Why the kernel would let nobody watch a run of this program, as in "is setuid". NULL if nothing
 * about the file says so.
 */
const char *program_why_protected(const char *path);
