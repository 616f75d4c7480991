/* What a wake-up adds to the wait that it ends. */
#pragma once

#include "lib/model/stack.h"
#include "lib/span/annex.h"

/* Adds how the wait divides, and who ended it. `wakeup` is NULL for a thread that was preempted. */
void wakeup_add_fields(struct annex *annex, const struct record *wait, const struct record *wakeup);

/* Goes on from the leaf of the wait's stack, through "[woken by COMM]", to that of the waker. */
void wakeup_join_stacks(struct model *model, struct stack_builder *builder, struct record *wait,
			const struct record *wakeup);
