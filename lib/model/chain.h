/*
 * The kernel's call chains, to and from stacks. A chain is addresses from the leaf up, with a
 * context marker wherever the CPU mode changes. The stack says all of that for nearly every
 * chain, so sample.chain keeps the words only when it does not.
 */
#pragma once

#include "lib/model/stack.h"

/* Followed by a cookie, and not by an address. */
#define CHAIN_USER_DEFERRED ((uint64_t)-640)

/*
 * Gives a sample record the stack of a chain of little-endian words, which it may keep pointing
 * to. Addresses are resolved in the record's thread as it is now.
 */
void chain_to_stack(struct model *model, struct stack_builder *builder, struct record *record,
		    struct bytes chain);

/*
 * In place of chain_to_stack(), keeps only the words, which is far cheaper. A command without
 * NEED_EVERY_STACK calls chain_catch_up() on each sample that it keeps, before the next read.
 */
void chain_postpone(struct sample *sample, struct bytes chain);
void chain_catch_up(struct model *model, struct stack_builder *builder, struct record *record);

/* Appends the chain as it was recorded, as little-endian words. */
void chain_put_recorded(const struct model *model, const struct sample *sample, struct buffer *out);

/* Appends a chain of all the frames of a stack, however they were found. */
void chain_put_stack(const struct model *model, stack_id stack, struct buffer *out);
