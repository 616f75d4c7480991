/* Puts perf's records in time order. */
#include "formats/perf/order.h"

#include "lib/base/heap.h"

void perf_order_deinit(struct perf_order *order)
{
	vector_for_each(run, &order->heap)
		spool_release(&order->spool, run->chunk);
	spool_release(&order->spool, order->growing.chunk);
	spool_release(&order->spool, order->lent);
	spool_deinit(&order->spool);
	vector_deinit(&order->heap);
}

static bool precedes(const struct perf_run *a, const struct perf_run *b)
{
	return a->time != b->time ? a->time < b->time : a->sequence < b->sequence;
}

static void close_run(struct perf_order *order)
{
	if (!order->growing.at)
		return;
	heap_push(&order->heap, order->growing, precedes);
	order->growing = (struct perf_run){};
}

struct error *perf_order_add(struct perf_order *order, struct perf_raw raw, uint64_t time,
			     bool copy)
{
	struct perf_run *run = &order->growing;
	struct spool_chunk *chunk = NULL;

	if (copy)
		TRY(spool_copy(&order->spool, &raw.bytes, &chunk));
	if (raw.bytes.data != run->end || chunk != run->chunk || time < order->growing_until) {
		close_run(order);
		spool_hold(chunk);
		*run = (struct perf_run){ .time = time,
					  .sequence = order->runs++,
					  .at = raw.bytes.data,
					  .offset = raw.offset,
					  .chunk = chunk };
	}
	run->end = raw.bytes.data + raw.bytes.size;
	order->growing_until = time;
	order->newest = max(order->newest, time);
	return NULL;
}

void perf_order_end_round(struct perf_order *order)
{
	close_run(order);
	order->safe = order->newest_at_round;
	order->newest_at_round = order->newest;
}

void perf_order_drain(struct perf_order *order)
{
	close_run(order);
	order->safe = order->newest_at_round = order->newest;
}

/* A sample with a stack dump has left the cache since the scan, and is read at both ends. */
static ALWAYS_INLINE void prefetch_large(struct bytes record)
{
	for (size_t at = 64; at < KIB(1); at += 64)
		__builtin_prefetch(record.data + at, 0, 0);
	for (size_t at = KIB(4); at < record.size; at += KIB(4))
		__builtin_prefetch(record.data + at, 0, 0);
	__builtin_prefetch(record.data + record.size - 16, 0, 0);
	__builtin_prefetch(record.data + record.size + 32, 0, 0);
}

struct perf_raw perf_order_take(struct perf_order *order)
{
	struct perf_run *run = &order->heap.items[0];
	struct perf_raw raw = { bytes_of(run->at, perf_record_size(order->session, run->at)),
				run->offset };

	if (unlikely(order->lent))
		spool_release(&order->spool, TAKE(order->lent));
	run->at += raw.bytes.size;
	run->offset += raw.bytes.size;
	if (run->at < run->end) {
		struct bytes next = bytes_of(run->at, perf_record_size(order->session, run->at));

		run->time = perf_record_time(order->session, next);
		if (next.size > KIB(1))
			prefetch_large(next);
	} else {
		order->lent = run->chunk;
		*run = vector_pop(&order->heap);
	}
	heap_sift_down(&order->heap, precedes);
	return raw;
}
