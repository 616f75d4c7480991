/* The reader's side of a perf event's shared memory: the ring of records, and the AUX ring. */
#pragma once

#include <linux/perf_event.h>

#include "lib/base/buffer.h"

/* Zeroed, it is not mapped. Sizes are powers of two. */
struct ring {
	struct perf_event_mmap_page *control;
	uint8_t *data, *aux;
	size_t data_size, aux_size;
};

/* `aux_size` may be 0. False, with errno, on failure. */
bool ring_map(struct ring *ring, int fd, size_t data_size, size_t aux_size);
void ring_unmap(struct ring *ring);

/* Appends the whole records that are new, and gives their room back to the kernel. */
void ring_take(struct ring *ring, struct buffer *out);

/* The same for AUX bytes. The result is the offset of the first, in all that were ever written. */
uint64_t ring_take_aux(struct ring *ring, struct buffer *out);
