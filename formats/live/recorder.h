/*
 * The running kernel as a source of records. All events share one ring on each CPU, with the
 * names, mappings and forks of the target, and come out decoded and in time order.
 */
#pragma once

#include <poll.h>

#include "formats/perf/order.h"
#include "lib/record/ring.h"
#include "lib/record/spec.h"

struct recorder_options {
	size_t ring_size; /* on each CPU, or 0 to go by the events; less if it cannot be locked */
	size_t aux_size;
	bool switch_events;
	bool kernel_clock; /* the one that the TSC converts to, and not CLOCK_MONOTONIC */
};

struct recorder_cpu {
	int number;
	struct ring ring;
	int fd; /* of the event that owns the ring */
	bool owns_fd, was_missed;
	/* A record is let out in the round after its own at the latest, so two are kept. */
	struct buffer rounds[2];
};

struct recorder_file {
	struct recorder_file_key {
		uint32_t major, minor;
		uint64_t inode, generation;
	} key;
	struct build_id build_id;
};

struct recorder {
	struct perf_session session;
	struct perf_order order;
	const struct target *target;
	struct recorder_options options;
	const struct event_spec *aux_spec; /* set it, if an event is a hardware trace */

	VECTOR(struct counter) counters; /* as session.events */
	struct number_list cpu_numbers;
	VECTOR(struct recorder_cpu) cpus;
	VECTOR(struct pollfd) polls;
	uint64_t rounds, time, lost, next_cpu_check;

	/* What comes before the rings' records, in this order. */
	VECTOR(struct record *) queue;
	size_t dequeued;
	struct buffer existing;
	size_t existing_at;

	TABLE(struct recorder_file) files;
};

/* `arguments` go in the header, each with a NUL after it. The recorder must not move. */
void recorder_init(struct recorder *recorder, struct model *model, const struct target *target,
		   struct recorder_options options, struct bytes arguments);
void recorder_deinit(struct recorder *recorder);

/* Adds to an attr what all events of a recording share. recorder_add_event() does so itself. */
void recorder_complete_attr(const struct recorder_options *options, struct perf_event_attr *attr);

/* Opens an event, disabled. The caller may give it fields until recorder_start(). */
MUST_CHECK struct error *recorder_add_event(struct recorder *recorder,
					    const struct counter_request *request,
					    struct event **event);

/* The descriptors of an event, until the next is added. */
const struct counter *recorder_counter(const struct recorder *recorder, const struct event *event);

/* Maps the rings, enables the events that do not wait for an exec, and queues the header. */
MUST_CHECK struct error *recorder_start(struct recorder *recorder);

/* Has a copy of a record come out before any more from the rings. It may hold no table numbers. */
void recorder_queue(struct recorder *recorder, const struct record *record);
void recorder_queue_lost(struct recorder *recorder, uint64_t count);

/* The next record that is ready, or RECORD_END if a round is needed first. */
MUST_CHECK struct error *recorder_next(struct recorder *recorder, struct record *record);

/* Waits for a ring to fill, `fd` to be readable, a signal or a moment, and empties the rings. */
MUST_CHECK struct error *recorder_round(struct recorder *recorder, int fd);

/* The last round: disables the events, and lets every record out. */
MUST_CHECK struct error *recorder_stop(struct recorder *recorder);

/* Counts what was lost after the last record that fitted. Call it once all have been read. */
void recorder_settle_losses(struct recorder *recorder);
