/* The weights of a call tree over time. */
#include "lib/profile/slices.h"

#define SLICES_ENOUGH 128
#define SAMPLES_PER_SLICE 4

void slices_deinit(struct slices *slices)
{
	table_deinit(&slices->cells);
}

static void add_cell(struct slices *slices, struct slice_key key, uint64_t weight)
{
	uint32_t row = table_intern(&slices->cells, &key);

	weight_add(&slices->cells.rows[row].weight, weight);
}

/* Joins neighbours until there are at most that many. */
static void widen(struct slices *slices, uint32_t count)
{
	unsigned int shift = slices->shift;

	while ((slices->latest >> shift) - (slices->earliest >> shift) >= count)
		shift++;
	if (likely(shift == slices->shift))
		return;

	struct slices narrow = *slices;

	slices->cells.table = (struct table){};
	slices->shift = shift;
	for (uint32_t row = 1; row <= narrow.cells.count; row++) {
		struct slice_cell cell = narrow.cells.rows[row];

		cell.key.slice >>= shift - narrow.shift;
		add_cell(slices, cell.key, cell.weight);
	}
	slices_deinit(&narrow);
}

void slices_add(struct slices *slices, node_id node, uint64_t time, uint64_t weight)
{
	slices->earliest = slices->samples++ ? min(slices->earliest, time) : time;
	slices->latest = max(slices->latest, time);
	widen(slices, SLICES_MAX);
	add_cell(slices, (struct slice_key){ time >> slices->shift, node }, weight);
}

void slices_finish(struct slices *slices)
{
	uint64_t count = slices->samples / SAMPLES_PER_SLICE;

	widen(slices, (uint32_t)min(max(count, SLICES_ENOUGH), SLICES_MAX));
}
