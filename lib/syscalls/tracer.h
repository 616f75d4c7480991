/* Traces system calls with BPF, into two events that are named as the kernel's raw_syscalls. */
#pragma once

#include "lib/model/event.h"
#include "lib/record/counter.h"
#include "lib/syscalls/selection.h"

enum syscall_side { SYSCALL_ENTRY, SYSCALL_EXIT };

struct syscall_tracer;

/* `arch` is this machine's. Destroy the tracer even on failure. */
MUST_CHECK struct error *syscall_tracer_create(struct syscall_tracer **tracer,
					       const struct arch *arch,
					       const struct syscall_selection *selection,
					       const struct target *target, size_t buffer_size);
void syscall_tracer_destroy(struct syscall_tracer *tracer);

/* Leaves out the calls of these processes, though not of their children. */
MUST_CHECK struct error *syscall_tracer_hide(struct syscall_tracer *tracer,
					     const struct number_list *pids);

struct counter_request syscall_tracer_request(enum syscall_side side);

/* Has the tracer write to the event that was opened for that request, and gives it fields. */
MUST_CHECK struct error *syscall_tracer_connect(struct syscall_tracer *tracer,
						enum syscall_side side, struct event *event,
						const struct counter *counter);

/* Starts to trace the processes that the target has now, and all that they start. */
MUST_CHECK struct error *syscall_tracer_attach(struct syscall_tracer *tracer,
					       const struct target *target);

/* Gives the number of events that were lost before they reached a ring. */
uint64_t syscall_tracer_detach(struct syscall_tracer *tracer);
