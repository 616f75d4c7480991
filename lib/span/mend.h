/*
 * A return probe swaps a call's return address for one of the kernel's, so unwinding inside the
 * call stops there. The sample of the call's entry was taken before the swap, and has the rest.
 */
#pragma once

#include "lib/model/stack.h"

/* Whether its stack ends as it would at a swapped address. */
bool stack_needs_mending(const struct model *model, const struct sample *sample);

/* Continues its stack with the callers of `entry`, marked as borrowed. */
void stack_mend(struct model *model, struct stack_builder *builder, struct sample *sample,
		const struct sample *entry);
