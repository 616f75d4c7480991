/* Which rows of a breakdown are shown. */
#include "lib/report/choose.h"

struct chooser {
	const struct breakdown *breakdown;
	const struct tally *tally;
	const struct row_limits *limits;
};

static const struct breakdown_row *row_at(const struct chooser *chooser, const void *number)
{
	return &chooser->breakdown->rows.rows[*(const uint32_t *)number];
}

static uint64_t weight_of(const struct chooser *chooser, const struct breakdown_row *row)
{
	return chooser->limits->by_total ? row->sums.total : row->sums.self;
}

static int heavier_first(const void *a, const void *b, void *chooser)
{
	const struct breakdown *breakdown = ((struct chooser *)chooser)->breakdown;
	const struct breakdown_row *left = row_at(chooser, a), *right = row_at(chooser, b);

	if (left->key.event != right->key.event)
		return compare(left->key.event, right->key.event);
	if (weight_of(chooser, left) != weight_of(chooser, right))
		return compare(weight_of(chooser, right), weight_of(chooser, left));
	return compare(breakdown_slice(breakdown, left), breakdown_slice(breakdown, right));
}

static bool is_heavy_enough(const struct chooser *chooser, const struct breakdown_row *row)
{
	uint64_t whole = chooser->tally->events.items[row->key.event - 1].weight;

	return weight_percent((double)weight_of(chooser, row), (double)whole) >=
	       chooser->limits->least_percent;
}

void breakdown_choose(struct breakdown *breakdown, const struct tally *tally,
		      const struct row_limits *limits)
{
	struct chooser chooser = { breakdown, tally, limits };
	/* Each slice has one row then, so it is the slices that compete. */
	bool ranks_slices = sort_keys_are_time(breakdown->keys) && limits->top;
	/* By parent, in which 0 stands for the rows at the top. */
	AUTO_FREE uint64_t *shown = xcalloc(breakdown->rows.count + 1, sizeof(*shown));
	AUTO_FREE bool *is_dropped = xcalloc(breakdown->rows.count + 1, sizeof(*is_dropped));
	const struct breakdown_row *last = NULL;
	size_t kept = 0;

	if (ranks_slices && breakdown->order.count)
		qsort_r(breakdown->order.items, breakdown->order.count, sizeof(uint32_t),
			heavier_first, &chooser);
	vector_for_each(number, &breakdown->order) {
		const struct breakdown_row *row = row_at(&chooser, number);

		if (last && (row->key.event != last->key.event ||
			     (!ranks_slices &&
			      breakdown_slice(breakdown, row) != breakdown_slice(breakdown, last))))
			shown[0] = 0;
		last = row;
		is_dropped[*number] = is_dropped[row->key.parent] ||
				      (limits->top && shown[row->key.parent]++ >= limits->top) ||
				      !is_heavy_enough(&chooser, row);
		if (!is_dropped[*number])
			breakdown->order.items[kept++] = *number;
	}
	breakdown->order.count = kept;
}
