/* Compares the weight of functions between two sets of runs, and tells change from noise. */
#pragma once

#include "lib/profile/calltree.h"

#define RUNS_NEEDED_MAX 1000

enum side { SIDE_BASE, SIDE_NEW, SIDE_COUNT };

/* In the order in which rows are listed. */
enum verdict {
	VERDICT_GREW,
	VERDICT_SHRANK,
	VERDICT_UNSURE, /* within a bound that is too wide to show a change that matters */
	VERDICT_SAME,
};

/* Sums over the runs of one side. */
struct moments {
	double sum, squares;
	double sampling; /* the variance that sampling alone causes */
};

struct comparison_row {
	string_id name; /* in comparison.names; 0 for the total */
	struct moments moments[SIDE_COUNT];

	double mean[SIDE_COUNT];
	double change, bound; /* a change within the bound is noise */
	enum verdict verdict;
	uint32_t runs_needed; /* on each side, for a bound within the threshold; 0 unless unsure */
};

/* Set the first three, and zero the rest. */
struct comparison {
	bool shares; /* compare parts of 1, and not weights */
	bool children; /* a function weighs as much as the stacks that hold it */
	double threshold; /* the change that matters, in percent of the base; 0 if none is set */

	struct strings names;
	VECTOR(struct comparison_row) rows; /* by name - 1, until comparison_finish() */
	struct comparison_row total;
	uint32_t runs[SIDE_COUNT];
	double samples[SIDE_COUNT];
};

void comparison_deinit(struct comparison *comparison);

/* The tree's total weight. */
double comparison_weigh(const struct calltree *tree);

/* What one sample most likely weighed, in a tree that was read from folded text. */
double comparison_guess_period(const struct calltree *tree);

/* Adds a tree with some weight. A sample in it weighs `period`, as a mean by weight. */
void comparison_add_run(struct comparison *comparison, enum side side, const struct calltree *tree,
			double period);

/* Needs a run on each side. Orders the rows by verdict, and then the largest change first. */
void comparison_finish(struct comparison *comparison);

/* The standard error that sampling gives the change of the total, as a part of the base. */
double comparison_resolution(const struct comparison *comparison);

/* With one run a side, a bound covers only the error of sampling. */
static inline bool comparison_shows_spread(const struct comparison *comparison)
{
	return comparison->runs[SIDE_BASE] > 1 || comparison->runs[SIDE_NEW] > 1;
}

static inline bool comparison_grew(const struct comparison_row *row)
{
	return row->verdict == VERDICT_GREW;
}

static inline bool comparison_shrank(const struct comparison_row *row)
{
	return row->verdict == VERDICT_SHRANK;
}
