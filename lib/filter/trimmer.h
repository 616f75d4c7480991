/* Trims stacks by the names of their functions, inlined ones too. Each stack is trimmed once. */
#pragma once

#include "lib/filter/expression.h"

/* They apply in this order. A pattern may be NULL. */
struct trim_plan {
	regex_t *show_from; /* drop the callers of the outermost match, and stacks with none */
	regex_t *prune_from; /* drop what the innermost match calls */
	regex_t *hide; /* drop each match */
	struct expression *keep; /* drop each function for which it does not hold */
	bool collapse_recursion; /* of a function that calls itself, keep the innermost call */
};

static inline bool trim_is_planned(const struct trim_plan *plan)
{
	return plan->show_from || plan->prune_from || plan->hide || plan->keep ||
	       plan->collapse_recursion;
}

struct trimmer;

/* The plan stays the caller's. */
struct trimmer *trimmer_create(struct model *model, const struct trim_plan *plan);
void trimmer_destroy(struct trimmer *trimmer);

/* Trims a sample's stack. If nothing of it `remains`, the sample is left as it was. */
MUST_CHECK struct error *trimmer_apply(struct trimmer *trimmer, struct sample *sample,
				       bool *remains);
