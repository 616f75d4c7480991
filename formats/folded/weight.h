/* The numbers at the ends of folded lines, which need not be whole. */
#pragma once

#include "lib/profile/calltree.h"

struct folded_weight {
	uint64_t whole;
	uint64_t fraction; /* in units of 10^-18 */
};

/* Takes "12", "0.25", ".25" or "2.5e-01". False for anything else, or if it is too large. */
bool folded_parse_weight(struct bytes word, struct folded_weight *weight);

/* While text is added to a tree, the tree has the whole parts of the sums, and this the rest. */
struct fractions {
	struct calltree *tree;
	MEMO(uint64_t) by_node; /* with epoch 0 */
};

void fractions_begin(struct fractions *fractions, struct calltree *tree);
void fractions_add(struct fractions *fractions, node_id node, struct folded_weight weight);

/*
 * Gives the tree the fewest decimals that hold the sums, or the most that leave it room to grow.
 * Returns whether rounding has changed a weight by more than a millionth of it.
 */
bool fractions_end(struct fractions *fractions);
