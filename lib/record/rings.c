/* Gives a recorder's events their rings. */
#include "lib/record/rings.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define RING_SIZE_MIN KIB(128) /* a record may have 64 KiB */
#define RING_SIZE_PLAIN MIB(2)
#define RING_SIZE_BULKY MIB(32)
#define RINGS_SIZE_MAX MIB(64)
#define WAKEUP_SIZE_MAX KIB(512)

static struct recorder_ring *ring_for(const struct recorder *recorder, const struct counter_fd *fd)
{
	vector_for_each(ring, &recorder->rings)
		if (ring->cpu == fd->cpu && (fd->cpu >= 0 || ring->tid == fd->tid))
			return ring;
	return NULL;
}

/* A hardware trace has to own its ring, so those start out with its descriptor. */
static void list_rings(struct recorder *recorder)
{
	vector_for_each(counter, &recorder->counters) {
		vector_for_each(each, &counter->fds) {
			if (!ring_for(recorder, each))
				vector_push(&recorder->rings,
					    (struct recorder_ring){ each->cpu,
								    each->cpu < 0 ? each->tid : -1,
								    .fd = -1 });

			struct recorder_ring *ring = ring_for(recorder, each);

			if (counter->has_aux && ring->fd < 0)
				ring->fd = each->fd;
		}
	}
}

void rings_unmap(struct recorder *recorder)
{
	vector_for_each(ring, &recorder->rings) {
		ring_unmap(&ring->ring);
		if (ring->owns_fd)
			close(ring->fd);
	}
	vector_deinit(&recorder->rings);
}

static size_t default_size(const struct recorder *recorder)
{
	size_t size = RING_SIZE_PLAIN;

	vector_for_each(counter, &recorder->counters)
		if (counter->attr.sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW))
			size = RING_SIZE_BULKY;
	while (size > RING_SIZE_PLAIN && size * recorder->rings.count > RINGS_SIZE_MAX)
		size /= 2;
	return size;
}

/* An idle event of our own, since one of the target's would stop waking us when its thread ends. */
static bool open_owner(const struct recorder *recorder, struct recorder_ring *ring, size_t size)
{
	struct perf_event_attr attr = recorder_dummy_attr(recorder);

	attr.watermark = true;
	attr.wakeup_watermark = (uint32_t)min(size / 4, WAKEUP_SIZE_MAX);
	ring->fd = perf_event_open(&attr, max(ring->tid, 0), ring->cpu);
	ring->owns_fd = ring->fd >= 0;
	return ring->owns_fd;
}

/*
 * False if no more memory may be locked. CoreSight says ENOMEM for a CPU that has no path to the
 * sink, so only a smaller size tells that from a lack of memory.
 */
static bool map_aux(const struct recorder *recorder, struct recorder_ring *ring, size_t size)
{
	for (; !ring_map_aux(&ring->ring, ring->fd, size, recorder->options.takes_snapshots);
	     size /= 2) {
		if (errno == EPERM)
			return false;
		if (errno != ENOMEM || size <= RING_SIZE_MIN) {
			ring->aux_failure = errno;
			break;
		}
	}
	return true;
}

/* False, with errno, on failure. A thread that has ended since is left without a ring. */
static bool map_all(struct recorder *recorder, size_t size, size_t aux_size)
{
	for (size_t i = 0; i < recorder->rings.count;) {
		struct recorder_ring *ring = &recorder->rings.items[i];

		if (ring->fd < 0 && !open_owner(recorder, ring, size)) {
			if (errno != ESRCH)
				return false;
			*ring = vector_pop(&recorder->rings);
			continue;
		}
		if (!ring_map(&ring->ring, ring->fd, size) ||
		    (!ring->owns_fd && !map_aux(recorder, ring, aux_size)))
			return false;
		i++;
	}
	return true;
}

static const char *aux_advice(int failure)
{
	return failure == ENOMEM ? "; it may have no path to the sink" : "";
}

static struct error *report_aux_failures(struct recorder *recorder)
{
	const struct recorder_ring *failed = NULL;
	bool any_mapped = false;

	vector_for_each(ring, &recorder->rings) {
		any_mapped |= ring->ring.aux != NULL;
		if (!ring->aux_failure)
			continue;
		failed = ring;

		AUTO_FREE char *subject = ring->cpu < 0 ? xasprintf("thread %d", ring->tid) :
							  xasprintf("CPU %d", ring->cpu);

		notices_raise(recorder->notices,
			      ring->cpu < 0 ? NOTICE_MISSED_PROCESS : NOTICE_MISSED_CPU, subject,
			      "it has no hardware trace, since its AUX ring was refused (%s)%s",
			      strerror(ring->aux_failure), aux_advice(ring->aux_failure));
	}
	if (failed && !any_mapped)
		return error_new("cannot record %s: every AUX ring was refused (%s)%s",
				 recorder->aux_spec->name, strerror(failed->aux_failure),
				 aux_advice(failed->aux_failure));
	return NULL;
}

static struct error *share_rings(const struct recorder *recorder)
{
	vector_for_each(counter, &recorder->counters) {
		vector_for_each(each, &counter->fds) {
			const struct recorder_ring *ring = ring_for(recorder, each);

			if (ring && ring->fd != each->fd &&
			    ioctl(each->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
				return error_errno("the events cannot share a ring");
		}
	}
	return NULL;
}

struct error *rings_map(struct recorder *recorder)
{
	list_rings(recorder);

	size_t size = max(recorder->options.ring_size ?: default_size(recorder), RING_SIZE_MIN);
	size_t aux_size = recorder->options.aux_size;

	while (!map_all(recorder, size, aux_size)) {
		if (errno != EPERM && errno != ENOMEM)
			return error_errno("cannot map the rings");
		if (max(size, aux_size) <= RING_SIZE_MIN)
			return error_errno("cannot map the rings (raise kernel.perf_event_mlock_kb "
					   "or ulimit -l, or get CAP_IPC_LOCK)");
		*(aux_size > size ? &aux_size : &size) /= 2;
		rings_unmap(recorder);
		list_rings(recorder);
	}
	if (!recorder->rings.count)
		return error_new("the process has ended");
	TRY(report_aux_failures(recorder));
	return share_rings(recorder);
}
