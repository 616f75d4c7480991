/* A cache with one slot for each row of a numbered table. */
#include "lib/base/memo.h"

#include <string.h>

/* Slots are zeroed a few at a time, so that spare capacity costs no resident memory. */
#define STEP 32

void memo_extend(struct memo *memo, uint32_t epoch, size_t row, size_t slot_size)
{
	size_t count = row + STEP;

	if (epoch_has_changed(&memo->epoch, epoch))
		memo->count = 0;
	if (count > memo->capacity)
		memo->slots = vector_grow(memo->slots, &memo->capacity, count, slot_size);
	memset(memo->slots + memo->count * slot_size, 0, (count - memo->count) * slot_size);
	memo->count = count;
}

void memo_release(struct memo *memo)
{
	free(memo->slots);
	*memo = (struct memo){};
}
