/*
 * Takes off a stack the kernel's frames that only say how the event came to be seen. Every wait
 * ends in schedule(), and every traced system call in the tracer.
 */
#pragma once

#include "lib/model/model.h"

/* Zeroed, it is ready. */
struct scheduler_hider {
	MEMO(uint8_t) by_location;
};

static inline void scheduler_hider_deinit(struct scheduler_hider *hider)
{
	memo_deinit(&hider->by_location);
}

/* It leaves samples of clocks and counters alone, since their time is really spent there. */
void scheduler_hide(struct scheduler_hider *hider, const struct model *model,
		    struct record *record);
