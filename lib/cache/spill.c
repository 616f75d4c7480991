/* Moves large arrays out of resident memory. */
#include "lib/cache/spill.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/file.h"

/* A command may take 256 MB, and what it reads between two calls must fit in the rest. */
#define RESIDENT_MAX MIB(216)

#define REGION_SIZE_MIN KIB(64)

/* Larger writes get larger pages in the kernel's cache, and a read brings back a whole page. */
#define WRITE_SIZE KIB(64)

void spill_deinit(struct spill *spill)
{
	vector_deinit(&spill->regions);
}

void spill_add(struct spill *spill, struct spill_region region)
{
	if (region.pages.size < REGION_SIZE_MIN)
		return;
	pthread_mutex_lock(&spill->lock);
	vector_push(&spill->regions, region);
	pthread_mutex_unlock(&spill->lock);
}

void spill_forget(struct spill *spill, const void *owner)
{
	size_t kept = 0;

	pthread_mutex_lock(&spill->lock);
	vector_for_each(region, &spill->regions)
		if (region->owner != owner)
			spill->regions.items[kept++] = *region;
	spill->regions.count = kept;
	pthread_mutex_unlock(&spill->lock);
}

/* 0 if the kernel does not say. */
static uint64_t resident_size(void)
{
	AUTO_BUFFER struct buffer pages = {};

	error_free(file_read("/proc/self/statm", &pages));
	return strtoull(strchrnul(buffer_string(&pages), ' '), NULL, 10) * (uint64_t)getpagesize();
}

static struct error *move_to_file(struct bytes pages)
{
	AUTO_CLOSE int fd = -1;

	TRY(file_create_scratch(&fd));
	for (size_t at = 0; at < pages.size; at += WRITE_SIZE)
		TRY(file_write_all(fd,
				   bytes_of(pages.data + at, min(pages.size - at, WRITE_SIZE))));
	if (mmap((void *)pages.data, pages.size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0) ==
	    MAP_FAILED)
		memory_exhausted(); /* the old pages may be gone */
	return NULL;
}

static void release(struct spill_region *region)
{
	size_t within = (uintptr_t)region->pages.data % (size_t)getpagesize();
	struct bytes pages = bytes_of(region->pages.data - within, region->pages.size + within);

	if (region->is_in_file) {
		madvise((void *)pages.data, pages.size, MADV_DONTNEED);
		return;
	}

	struct error *error = move_to_file(pages);

	region->is_in_file = !error;
	error_free(error);
}

void spill_make_room(struct spill *spill, uint64_t size)
{
	pthread_mutex_lock(&spill->lock);
	for (size_t i = spill->regions.count; i-- && resident_size() + size > RESIDENT_MAX;)
		release(&spill->regions.items[i]);
	pthread_mutex_unlock(&spill->lock);
}
