/* The running kernel as a source of records: a recorder's rings, decoded and in time order. */
#pragma once

#include "formats/perf/group.h"
#include "formats/perf/order.h"
#include "lib/record/recorder.h"

/* A record is let out in the round after its own at the latest, so two are kept of each ring. */
struct live_rounds {
	struct buffer taken[2];
	uint64_t time; /* of the latest record that had one */
};

struct live_file {
	struct live_file_key {
		uint32_t major, minor;
		uint64_t inode, generation;
	} key;
	struct build_id build_id;
};

struct live_reader {
	struct recorder *recorder; /* its counters are numbered as session.events */
	struct perf_session session;
	struct perf_order order;
	VECTOR(struct live_rounds) rings; /* as recorder->rings */
	struct group_reads groups;
	struct perf_raw unfinished; /* a sample that stands for more members of its group */
	uint64_t rounds, time, lost;

	/* What comes before the rings' records, in this order. */
	VECTOR(struct record *) queue;
	size_t dequeued;
	struct buffer existing;
	size_t existing_at;

	TABLE(struct live_file) files;
};

/* `arguments` go in the header, each with a NUL after it. The reader must not move. */
void live_reader_init(struct live_reader *reader, struct model *model, struct recorder *recorder,
		      struct bytes arguments);
void live_reader_deinit(struct live_reader *reader);

/* Opens an event, disabled. The caller may give it fields until live_reader_start(). */
MUST_CHECK struct error *live_reader_add_event(struct live_reader *reader,
					       const struct counter_request *request,
					       struct event **event);

/* The descriptors of an event, until the next is added. */
const struct counter *live_reader_counter(const struct live_reader *reader,
					  const struct event *event);

/* Starts the recorder, and queues the header. */
MUST_CHECK struct error *live_reader_start(struct live_reader *reader);

/* Has a copy of a record come out before any more from the rings. It may hold no table numbers. */
void live_reader_queue(struct live_reader *reader, const struct record *record);
void live_reader_queue_lost(struct live_reader *reader, uint64_t count);

/* The next record that is ready, or RECORD_END if a round is needed first. */
MUST_CHECK struct error *live_reader_next(struct live_reader *reader, struct record *record);

/* Waits as recorder_wait() does, and empties the rings. */
MUST_CHECK struct error *live_reader_round(struct live_reader *reader, int fd);

/* Queues what a hardware trace that overwrites its rings has in them now. */
void live_reader_snapshot(struct live_reader *reader);

/* The last round: disables the events, and lets every record out. */
MUST_CHECK struct error *live_reader_stop(struct live_reader *reader);

/* Counts what was lost after the last record that fitted. Call it once all have been read. */
void live_reader_settle_losses(struct live_reader *reader);
