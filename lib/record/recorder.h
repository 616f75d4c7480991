/*
 * Drives perf_event_open for a recording. All events share one ring on each CPU or thread, with the
 * names, mappings and forks of the target. It gives the kernel's bytes, which formats/live decodes.
 */
#pragma once

#include <poll.h>

#include "lib/model/notice.h"
#include "lib/record/ring.h"
#include "lib/record/spec.h"

struct recorder_options {
	size_t ring_size; /* on each CPU, or 0 to go by the events; less if it cannot be locked */
	size_t aux_size;
	bool takes_snapshots; /* a hardware trace overwrites its ring, and is read only on demand */
	bool switch_events;
	bool data_mappings; /* and not only those of code */
	bool kernel_clock; /* the one that the TSC converts to, and not CLOCK_MONOTONIC */
};

struct recorder_ring {
	int cpu, tid; /* one of them is -1 */
	struct ring ring;
	int fd; /* of the event that owns the ring */
	bool owns_fd;
	int aux_failure; /* the errno with which the AUX ring was refused, or 0 */
};

#define ROUND_MILLISECONDS 50

struct recorder {
	const struct target *target;
	struct recorder_options options;
	struct notices *notices;
	const struct event_spec *aux_spec; /* set it, if an event is a hardware trace */

	VECTOR(struct counter) counters;
	struct number_list cpu_numbers;
	struct number_list watched_cpus; /* that have been online since the start */
	VECTOR(struct recorder_ring) rings;
	VECTOR(struct pollfd) polls;
	uint64_t next_cpu_check;
	int round_milliseconds; /* the longest that recorder_wait() waits; it may be changed */
};

void recorder_init(struct recorder *recorder, const struct target *target,
		   struct recorder_options options, struct notices *notices);
void recorder_deinit(struct recorder *recorder);

/* Adds to an attr what all events of a recording share. recorder_open() does so itself. */
void recorder_complete_attr(const struct recorder_options *options, struct perf_event_attr *attr);

/* An event that counts nothing. */
struct perf_event_attr recorder_dummy_attr(const struct recorder *recorder);

/* Opens an event, disabled, as the last of `counters`. */
MUST_CHECK struct error *recorder_open(struct recorder *recorder,
				       const struct counter_request *request);

#define RECORDER_SIDEBANDS_MAX 2

/*
 * Gives the events for names, mappings, forks and context switches, and how many they are. They
 * are opened last, since they depend on the others.
 */
size_t recorder_sideband_requests(const struct recorder *recorder,
				  struct counter_request requests[RECORDER_SIDEBANDS_MAX]);

/*
 * Maps the rings, and enables the events that do not wait for an exec. What was there before is
 * appended to `existing`, as records.
 */
MUST_CHECK struct error *recorder_start(struct recorder *recorder, struct buffer *existing);

/* Waits for a ring to fill, `fd` to be readable, a signal or a moment. */
void recorder_wait(struct recorder *recorder, int fd);

/* Pauses or resumes a hardware trace. The kernel pauses one by itself when its ring is full. */
void recorder_enable_aux(struct recorder *recorder, bool enable);

/* Disables the events. The rings keep what they have. */
void recorder_stop(struct recorder *recorder);

/* How many records found no room in a ring, as far as the kernel says. */
uint64_t recorder_lost(const struct recorder *recorder);

/* The bodies of perf's TIME_CONV, which may stay empty, and AUXTRACE_INFO. It needs `aux_spec`. */
void recorder_describe_aux(const struct recorder *recorder, struct buffer *clock,
			   struct buffer *info);
