/*
 * A cache with one slot for each row of a numbered table. Slots start zeroed, and all are zeroed
 * again when the epoch changes, which is how no cache keeps a number across a reset.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/memory.h"

struct memo {
	uint8_t *slots;
	size_t count, capacity;
	uint32_t epoch;
};

/* Zeroed, it is empty. */
#define MEMO(type)                \
	union {                   \
		struct memo memo; \
		type *slots;      \
	}

/* The slot of a row, valid until the next memo_at() on the same memo. */
#define memo_at(m, epoch, row) \
	((typeof((m)->slots))memo_slot(&(m)->memo, epoch, row, sizeof(typeof(*(m)->slots))))

#define memo_deinit(m) memo_release(&(m)->memo)

/*
 * For a cache that is no MEMO: says, once for each new epoch, that it must be emptied. `seen` is
 * the cache's own, and starts as 0.
 */
static inline bool epoch_has_changed(uint32_t *seen, uint32_t epoch)
{
	if (likely(*seen == epoch))
		return false;
	*seen = epoch;
	return true;
}

void memo_extend(struct memo *memo, uint32_t epoch, size_t row, size_t slot_size);
void memo_release(struct memo *memo);

static inline void *memo_slot(struct memo *memo, uint32_t epoch, size_t row, size_t slot_size)
{
	if (unlikely(row >= memo->count || epoch != memo->epoch))
		memo_extend(memo, epoch, row, slot_size);
	return memo->slots + row * slot_size;
}
