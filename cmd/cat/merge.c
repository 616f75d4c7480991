/* Merges inputs by time. Each has machines of its own, so reading ahead in one harms no other. */
#include "cmd/cat/merge.h"

#include "lib/base/heap.h"

#define RESIDENT_MAX MIB(16)

static bool precedes(struct merge_lane *const *a, struct merge_lane *const *b)
{
	return (*a)->time != (*b)->time ? (*a)->time < (*b)->time : *a < *b;
}

static void choose_clock(struct merge *merge)
{
	if (!merge->clock) {
		vector_for_each(lane, &merge->heap)
			merge_clock_add(&merge->own_clock, (*lane)->machine, (*lane)->input.name);
		merge_clock_check(&merge->own_clock, &merge->stage->model.notices);
		merge->clock = &merge->own_clock;
	}
	vector_for_each(lane, &merge->heap) {
		(*lane)->shift = merge_clock_align(merge->clock, (*lane)->machine);
		for (struct merge_lane *next = (*lane)->successor; next; next = next->successor)
			next->shift = (*lane)->shift;
	}
}

/* Each source keeps only its own pages in bounds, which is too many once there are several. */
static void count_resident(struct merge *merge, uint64_t size)
{
	merge->resident += size;
	if (likely(merge->resident < RESIDENT_MAX))
		return;
	merge->resident = 0;
	vector_for_each(lane, &merge->heap)
		source_release(&(*lane)->input.source);
}

/* False at the lane's end, or once the stage has failed. */
static bool read_lane(struct merge *merge, struct merge_lane *lane)
{
	struct stage *stage = merge->stage;
	struct record *record = &lane->record;
	size_t touched = lane->input.source.touched;

	do {
		struct error *error = input_read(&lane->input, record);

		if (error && !stage_salvage(stage, &lane->input, error))
			return false;
		if (error || record->type == RECORD_END) {
			input_deinit(&lane->input);
			lane->is_open = false;
			return false;
		}
	} while (record->type == RECORD_SEGMENT);
	count_resident(merge,
		       lane->input.source.touched - min(touched, lane->input.source.touched));
	if (record->type == RECORD_MACHINE && !record->machine->host) {
		lane->machine = record->machine;
		if (merge->is_ordering)
			lane->shift = merge_clock_align(merge->clock, lane->machine);
	}
	if (record->has_time)
		lane->time = record->time += lane->shift;
	return true;
}

/* A later file of a session follows the earlier ones, since it needs their mappings. */
static void enlist(struct merge *merge, struct merge_lane *lane)
{
	for (size_t i = 0; lane->machine->is_series && i < merge->heap.count; i++) {
		struct merge_lane *last = merge->heap.items[i];

		if (last->machine != lane->machine)
			continue;
		while (last->successor)
			last = last->successor;
		last->successor = lane;
		return;
	}
	vector_push(&merge->heap, lane);
}

/* Reads each lane up to its machine. Says whether it gives a record that came before one. */
static bool start_lanes(struct merge *merge, struct record *record)
{
	struct stage *stage = merge->stage;
	const struct string_list *paths = &stage->line.operands;

	if (!merge->lanes)
		merge->lanes = xcalloc(paths->count, sizeof(*merge->lanes));
	for (; merge->lanes_started < paths->count && stage_is_well(stage);
	     merge->lanes_started++) {
		struct merge_lane *lane = &merge->lanes[merge->lanes_started];

		if (!lane->is_open) {
			lane->is_open = true;
			stage_open_input(stage, &lane->input, paths->items[merge->lanes_started]);
		}
		if (!stage_is_well(stage) || !read_lane(merge, lane))
			continue;
		if (!lane->machine) {
			*record = lane->record;
			return true;
		}
		enlist(merge, lane);
	}
	choose_clock(merge);
	merge->is_ordering = true;
	return false;
}

static void refill(struct merge *merge)
{
	struct merge_lane **top = &merge->heap.items[0];

	merge->must_refill = false;
	if (!read_lane(merge, *top)) {
		struct merge_lane *successor = (*top)->successor;

		*top = successor ? successor : vector_pop(&merge->heap);
	}
	heap_sift_down(&merge->heap, precedes);
}

static bool read_merged(void *context, struct record *record)
{
	struct merge *merge = context;

	if (unlikely(!merge->is_ordering) && start_lanes(merge, record))
		return true;
	if (merge->must_refill && stage_is_well(merge->stage))
		refill(merge);
	if (!merge->heap.count || !stage_is_well(merge->stage))
		return false;
	*record = merge->heap.items[0]->record;
	record->late = record->has_time && record->time < merge->time;
	merge->time = max(merge->time, record->time);
	merge->must_refill = true;
	return true;
}

static void keep_offered(void *context)
{
	struct merge *merge = context;

	vector_for_each(lane, &merge->heap)
		if (lane > merge->heap.items || !merge->must_refill)
			model_keep(&merge->stage->model, &(*lane)->record);
}

void merge_init(struct merge *merge, struct stage *stage, const struct merge_clock *clock)
{
	*merge = (struct merge){ .stage = stage, .clock = clock };
	if (stage->line.operands.count > 1 || clock)
		stage->source = (struct record_source){ read_merged, keep_offered, merge };
}

void merge_deinit(struct merge *merge)
{
	for (size_t i = 0; merge->lanes && i < merge->stage->line.operands.count; i++)
		if (merge->lanes[i].is_open)
			input_deinit(&merge->lanes[i].input);
	free(merge->lanes);
	merge_clock_deinit(&merge->own_clock);
	vector_deinit(&merge->heap);
}
