/* Lays a call tree out as the boxes of a flame graph, no more of them than a browser draws fast. */
#pragma once

#include "lib/profile/slices.h"

struct flame_box {
	string_id name; /* in the tree's names; 0 for the box of everything */
	uint32_t depth;
	uint64_t start, weight; /* its left edge and its width */
	uint64_t self; /* of the stacks that end with it */
	uint64_t base; /* its weight in the profile that it is compared with */
	struct calltree_origin origin;
	uint32_t candidate; /* private to flame.c */
};

/* How far the boxes show a stack. */
struct flame_end {
	uint32_t box; /* the index of its highest */
	node_id rest; /* the innermost of its frames that no box shows, or 0 */
};

/* Set the first four, and zero the rest. */
struct flame {
	struct calltree *tree;
	bool reverse; /* leaves at the bottom, callers above */
	bool compares; /* with the weights that flame_take_base() took */
	const struct slices *slices; /* the tree's weights over time, or NULL */

	MEMO(uint64_t) base; /* by node, with epoch 0 */
	unsigned int base_decimals; /* the tree's, at that time */

	VECTOR(struct flame_box) boxes; /* each before those above it; the first is everything */
	uint32_t depth; /* of the highest */
	bool omits; /* some boxes were too narrow or too many */
	struct flame_end *ends; /* by node, for those that have self weight */
	uint64_t cut; /* the weight under CALLTREE_TRUNCATED */
	uint64_t gone; /* the base's weight in stacks that the tree no longer has */
};

void flame_deinit(struct flame *flame);

/* Moves the weights that the tree has so far into the base. */
void flame_take_base(struct flame *flame);

void flame_lay_out(struct flame *flame);

/* From a stack's `rest`, the next of its frames outwards that no box shows, or 0. */
static inline node_id flame_next_left_out(const struct flame *flame, node_id node)
{
	node_id caller = flame->tree->nodes.rows[node].key.parent;

	return flame->reverse ? caller : flame->ends[caller].rest;
}
