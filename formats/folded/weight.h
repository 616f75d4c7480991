/* The numbers at the ends of folded lines, which need not be whole. */
#pragma once

#include "lib/profile/calltree.h"

struct folded_weight {
	uint64_t whole;
	uint64_t fraction; /* in units of 10^-18 */
};

/* Takes "12", "0.25", ".25" or "2.5e-01". False for anything else, or if it is too large. */
bool folded_parse_weight(struct bytes word, struct folded_weight *weight);

/* A weight that has been multiplied by ten to the power of `decimals`, to make it whole. */
struct folded_weight folded_weight_unscale(uint64_t scaled, uint64_t decimals);

/*
 * Between fractions_begin() and fractions_end(), a tree has no decimals: it holds the whole parts
 * of its sums, and this holds the rest.
 */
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

/* The warning for that. */
#define FRACTIONS_ROUNDED "small weights were rounded, since a sum keeps 15 digits"
