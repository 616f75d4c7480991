/*
 * ETMv4 and ETE. A tracer may tell of work that the processor then takes back, so what its packets
 * say waits in a queue until it is committed. OpenCSD's own decoder crashes on a damaged queue.
 */
#pragma once

#include "lib/hwtrace/coresight/walk.h"

#define ELEMENTS_MAX 1024 /* if more wait, the oldest counts as committed */

struct elements {
	struct etm_walk walk;
	enum { AWAITS_ASYNC, AWAITS_INFO, IS_SYNCED } sync;
	bool awaits_marker; /* time stamps count only after the first */
	bool has_unplaced;
	struct element unplaced; /* an exception or a gap, whose address is in the next packet */

	size_t first, count; /* in a ring */
	size_t uncommitted; /* of those that are units of work, which Arm calls P0 */
	struct element queue[ELEMENTS_MAX];
};

/* Forgets all packets, and waits for the next synchronization. */
void elements_reset(struct elements *elements, struct ranges *ranges);

/* False if the packet is bad, or contradicts those before it. */
MUST_CHECK bool elements_take(struct elements *elements, const ocsd_etmv4_i_pkt *packet);

/* The trace ends. What was never committed is dropped. */
void elements_end(struct elements *elements);
