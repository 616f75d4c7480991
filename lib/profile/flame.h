/* Lays a call tree out as the boxes of a flame graph, no more of them than a browser draws fast. */
#pragma once

#include "lib/profile/calltree.h"

struct flame_box {
	string_id name; /* in the tree's names; 0 for the box of everything */
	uint32_t depth;
	uint64_t start, weight; /* its left edge and its width */
	uint64_t base; /* its weight in the profile that it is compared with */
	struct calltree_origin origin;
};

/* The weight of all stacks that hold a name, for a name that boxes show only in part. */
struct flame_name {
	string_id name;
	uint64_t weight;
};

/* Set the first three, and zero the rest. */
struct flame {
	struct calltree *tree;
	bool reverse; /* leaves at the bottom, callers above */
	bool compares; /* with the weights that flame_take_base() took */

	MEMO(uint64_t) base; /* by node, with epoch 0 */

	VECTOR(struct flame_box) boxes; /* each before those above it; the first is everything */
	uint32_t depth; /* of the highest */
	bool omits; /* some boxes were too narrow or too many */
	VECTOR(struct flame_name) omitted; /* the heaviest first */
	uint64_t cut; /* the weight under CALLTREE_TRUNCATED */
	uint64_t gone; /* the base's weight in stacks that the tree no longer has */
};

void flame_deinit(struct flame *flame);

/* Moves the weights that the tree has so far into the base. */
void flame_take_base(struct flame *flame);

void flame_lay_out(struct flame *flame);
