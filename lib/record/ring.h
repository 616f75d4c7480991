/* The reader's side of a perf event's shared memory: the ring of records, and the AUX ring. */
#pragma once

#include <linux/perf_event.h>

#include "lib/base/buffer.h"

#define RING_MARK_SIZE 256

/* Zeroed, it is not mapped. Sizes are powers of two. */
struct ring {
	struct perf_event_mmap_page *control;
	uint8_t *data, *aux;
	size_t data_size, aux_size;

	/* Where the last snapshot ended, and the bytes before that place. */
	uint64_t snapshot_end;
	uint8_t mark[RING_MARK_SIZE];
};

/* False, with errno, on failure. */
bool ring_map(struct ring *ring, int fd, size_t size);

/* Adds the AUX ring. If it `overwrites`, the hardware never waits for us. */
bool ring_map_aux(struct ring *ring, int fd, size_t size, bool overwrites);
void ring_unmap(struct ring *ring);

/* Appends the whole records that are new, and gives their room back to the kernel. */
void ring_take(struct ring *ring, struct buffer *out);

/* The same for AUX bytes. The result is the offset of the first, in all that were ever written. */
uint64_t ring_take_aux(struct ring *ring, struct buffer *out);

/*
 * The same for a ring that overwrites, whose event is disabled. If anything is new and `repeats` is
 * set, it gives all that the ring holds.
 */
uint64_t ring_snapshot_aux(struct ring *ring, bool repeats, struct buffer *out);
