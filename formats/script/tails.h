/*
 * Neighbouring samples share most of their stacks, from the root up, and so the ends of their text.
 * What is the same as in the stack before need not be looked at line by line.
 */
#pragma once

#include "lib/model/model.h"

/* The text of a stack, from the start of one of its frames to its end. */
struct stack_tail {
	size_t size;
	uint64_t lines;
	stack_id stack;
};

/* Zeroed, it is empty. */
struct stack_tails {
	struct buffer text; /* of the latest stack */
	VECTOR(struct stack_tail) all; /* of that text, the shortest first */
};

void stack_tails_deinit(struct stack_tails *tails);

/*
 * Makes the stack at the start of the window the latest, and keeps the tails that it shares with
 * the one before. Its text is empty unless its lines start with tabs, and a blank one follows.
 */
void stack_tails_move_on(struct stack_tails *tails, struct bytes window);

/* The tail that starts so far into the text, or NULL. Those that start before are dropped. */
static inline const struct stack_tail *stack_tails_at(struct stack_tails *tails, size_t start)
{
	while (tails->all.count && start + vector_last(&tails->all).size > tails->text.size)
		tails->all.count--;
	return tails->all.count && start + vector_last(&tails->all).size == tails->text.size ?
		       &vector_last(&tails->all) :
		       NULL;
}
