/*
 * Pairs the entries and exits of system calls: those of trace-record --syscalls, and perf's
 * raw_syscalls and syscalls tracepoints. It holds no number of the model, so resets do not matter.
 */
#pragma once

#include "lib/model/model.h"
#include "lib/syscalls/call.h"

/* Gets each call when it has ended, or when it is clear that no exit will come. */
typedef void syscall_handler(void *context, const struct syscall_call *call);

struct syscall_pairing;

struct syscall_pairing *syscall_pairing_create(const struct model *model, syscall_handler *handler,
					       void *context);
void syscall_pairing_destroy(struct syscall_pairing *pairing);

/* Give it every record: it follows forks, exits and losses too. */
void syscall_pairing_add(struct syscall_pairing *pairing, const struct record *record);

/* Hands over the calls that are still unfinished, oldest first. */
void syscall_pairing_flush(struct syscall_pairing *pairing);

/* Whether an event is the entry or the exit of system calls. */
bool syscall_pairing_takes(struct syscall_pairing *pairing, const struct event *event);

/* Whether the recording has any event of system calls. */
bool syscall_pairing_has_events(struct syscall_pairing *pairing);
