/*
 * Puts perf's records in time order. Each CPU's buffer is in order already, so the input is a
 * series of sorted runs. They are merged where they lie, with memory for each run and none for
 * each record. Records of equal time keep the order in which they came.
 */
#pragma once

#include "formats/perf/session.h"
#include "formats/perf/spool.h"

struct perf_run {
	uint64_t time; /* of the record at `at` */
	uint64_t sequence;
	const uint8_t *at, *end;
	uint64_t offset;
	struct spool_chunk *chunk; /* NULL if the bytes are the caller's */
};

/* Set `session`, and zero the rest. */
struct perf_order {
	struct perf_session *session;
	VECTOR(struct perf_run) heap;
	struct perf_run growing;
	uint64_t growing_until; /* the time of its last record */
	uint64_t runs;

	uint64_t newest; /* time so far */
	uint64_t newest_at_round; /* and at the end of the last round */
	uint64_t safe; /* no record up to this time is still to come */

	struct spool spool;
	struct spool_chunk *lent; /* holds the record that was taken last */
};

void perf_order_deinit(struct perf_order *order);

/* Queues a record by its perf_record_time(). Without `copy`, its bytes must stay where they are. */
MUST_CHECK struct error *perf_order_add(struct perf_order *order, struct perf_raw raw,
					uint64_t time, bool copy);

/* Every buffer has been read once more, so what came before the last round is complete. */
void perf_order_end_round(struct perf_order *order);

/* Lets out all that has been queued. */
void perf_order_drain(struct perf_order *order);

static inline bool perf_order_is_ready(const struct perf_order *order)
{
	return order->heap.count && order->heap.items[0].time <= order->safe;
}

/* The oldest record, if perf_order_is_ready(). It is valid until the next is taken. */
struct perf_raw perf_order_take(struct perf_order *order);
