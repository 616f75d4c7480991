/*
 * Keeps large arrays that no longer change from filling the memory. When the process grows too
 * large, some move to a temporary file, which is mapped in their place. Pointers into them stay
 * valid, even while other threads use them, and only what is read again comes back.
 */
#pragma once

#include <pthread.h>

#include "lib/base/bytes.h"

struct spill_region {
	struct bytes pages; /* from mmap() */
	const void *owner;
	bool is_in_file;
};

/* Set the lock, and zero the rest. Any thread may use it. */
struct spill {
	pthread_mutex_t lock;
	VECTOR(struct spill_region) regions;
};

void spill_deinit(struct spill *spill);

/* The latest are the first to go. One that is small is not worth it, and is left alone. */
void spill_add(struct spill *spill, struct spill_region region);

/* Call it before any region of that owner is unmapped. */
void spill_forget(struct spill *spill, const void *owner);

/* For a caller that is about to need so many bytes. Without a temporary file, it does nothing. */
void spill_make_room(struct spill *spill, uint64_t size);
