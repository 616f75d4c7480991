/* The reader's side of a perf event's shared memory. */
#include "lib/record/ring.h"

#include <sys/mman.h>
#include <unistd.h>

/* A writable mapping tells the kernel to drop new data rather than overwrite what is unread. */
static void *map_shared(int fd, size_t size, size_t offset, bool overwrites)
{
	void *memory = mmap(NULL, size, PROT_READ | (overwrites ? 0 : PROT_WRITE), MAP_SHARED, fd,
			    (off_t)offset);

	return memory == MAP_FAILED ? NULL : memory;
}

bool ring_map(struct ring *ring, int fd, size_t size)
{
	size_t page = (size_t)getpagesize();
	struct perf_event_mmap_page *control = map_shared(fd, page + size, 0, false);

	if (control)
		*ring = (struct ring){ control, (uint8_t *)control + page, .data_size = size };
	return control;
}

bool ring_map_aux(struct ring *ring, int fd, size_t size, bool overwrites)
{
	size_t offset = (size_t)getpagesize() + ring->data_size;

	ring->control->aux_offset = offset;
	ring->control->aux_size = ring->aux_size = size;
	ring->aux = map_shared(fd, size, offset, overwrites);
	return ring->aux;
}

void ring_unmap(struct ring *ring)
{
	if (ring->aux)
		munmap(ring->aux, ring->aux_size);
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->data_size);
	*ring = (struct ring){};
}

/* Appends the `size` bytes that were written before the offset `end`. */
static void copy_out(struct bytes area, uint64_t end, size_t size, struct buffer *out)
{
	size_t start = (end - size) & (area.size - 1), before_wrap = min(size, area.size - start);

	buffer_put(out, area.data + start, before_wrap);
	buffer_put(out, area.data, size - before_wrap);
}

static uint64_t take(struct bytes area, const __u64 *head, __u64 *tail, struct buffer *out)
{
	uint64_t end = __atomic_load_n(head, __ATOMIC_ACQUIRE);
	size_t size = min(end - *tail, area.size);

	copy_out(area, end, size, out);
	__atomic_store_n(tail, end, __ATOMIC_RELEASE);
	return end - size;
}

void ring_take(struct ring *ring, struct buffer *out)
{
	take(bytes_of(ring->data, ring->data_size), &ring->control->data_head,
	     &ring->control->data_tail, out);
}

uint64_t ring_take_aux(struct ring *ring, struct buffer *out)
{
	return take(bytes_of(ring->aux, ring->aux_size), &ring->control->aux_head,
		    &ring->control->aux_tail, out);
}

/* Marks the bytes before the offset `end`, and says whether they differ from the last mark. */
static bool set_mark(struct ring *ring, uint64_t end)
{
	bool differs = false;

	for (size_t i = 0; i < RING_MARK_SIZE; i++) {
		uint8_t byte = ring->aux[(end - 1 - i) & (ring->aux_size - 1)];

		differs |= byte != ring->mark[i];
		ring->mark[i] = byte;
	}
	return differs;
}

/*
 * Intel PT's head starts over at each lap, so it cannot tell that there was one. But a lap writes
 * over the bytes before the old head, which were zeroes at first.
 */
uint64_t ring_snapshot_aux(struct ring *ring, bool repeats, struct buffer *out)
{
	uint64_t head = __atomic_load_n(&ring->control->aux_head, __ATOMIC_ACQUIRE);
	uint64_t start = ring->snapshot_end, end = head;

	if (head < ring->aux_size) {
		size_t advance = (head - start) & (ring->aux_size - 1);
		bool has_lapped = set_mark(ring, start) &&
				  advance <= ring->aux_size - RING_MARK_SIZE;

		end = start + advance + (has_lapped ? ring->aux_size : 0);
	}
	if (repeats && end != start)
		start = 0;

	size_t size = min(end - start, ring->aux_size);

	copy_out(bytes_of(ring->aux, ring->aux_size), end, size, out);
	set_mark(ring, end);
	ring->snapshot_end = end;
	return end - size;
}
