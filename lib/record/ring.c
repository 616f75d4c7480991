/* The reader's side of a perf event's shared memory. */
#include "lib/record/ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* A writable mapping tells the kernel to drop new data rather than overwrite what is unread. */
static void *map_shared(int fd, size_t size, size_t offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);

	return memory == MAP_FAILED ? NULL : memory;
}

bool ring_map(struct ring *ring, int fd, size_t data_size, size_t aux_size)
{
	size_t page = (size_t)getpagesize();
	struct perf_event_mmap_page *control = map_shared(fd, page + data_size, 0);

	if (!control)
		return false;
	*ring = (struct ring){ control, (uint8_t *)control + page, NULL, data_size, aux_size };
	if (!aux_size)
		return true;
	control->aux_offset = page + data_size;
	control->aux_size = aux_size;
	ring->aux = map_shared(fd, aux_size, page + data_size);
	if (!ring->aux) {
		int failure = errno;

		ring_unmap(ring);
		errno = failure;
	}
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

static uint64_t take(struct bytes area, const __u64 *head, __u64 *tail, struct buffer *out)
{
	uint64_t end = __atomic_load_n(head, __ATOMIC_ACQUIRE);
	size_t size = min(end - *tail, area.size);
	size_t start = (end - size) & (area.size - 1), before_wrap = min(size, area.size - start);

	buffer_put(out, area.data + start, before_wrap);
	buffer_put(out, area.data, size - before_wrap);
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
