/* Merges inputs by time. Each has machines of its own, so reading ahead in one harms no other. */
#include "cmd/cat/merge.h"

#include "lib/base/heap.h"

#define RESIDENT_MAX MIB(64)

static bool precedes(struct merge_lane *const *a, struct merge_lane *const *b)
{
	return (*a)->time != (*b)->time ? (*a)->time < (*b)->time : *a < *b;
}

/* When the machine's clock was 0, by the wall clock. */
static uint64_t clock_start(const struct machine *machine)
{
	return machine->wall_time - machine->clock_time;
}

static bool is_same_host(const struct machine *a, const struct machine *b)
{
	return bytes_equal(bytes_of_string(a->hostname), bytes_of_string(b->hostname));
}

/* Moves a machine onto the reference's clock, unless the two are one clock already. */
static void align(const struct merge *merge, struct merge_lane *lane)
{
	const struct machine *reference = merge->reference;
	struct machine *machine = lane->machine;

	lane->shift = 0;
	if (!reference || !machine->wall_time || machine == reference)
		return;

	int64_t shift = (int64_t)(clock_start(machine) - clock_start(reference));

	if (is_same_host(machine, reference) && machine->clock_id == reference->clock_id &&
	    shift > -(int64_t)NSEC_PER_SEC && shift < (int64_t)NSEC_PER_SEC)
		return;
	lane->shift = (uint64_t)shift;
	machine->clock_time += lane->shift;
}

/* The clock that started first is the reference, so that no time becomes negative. */
static void choose_clock(struct merge *merge)
{
	const struct merge_lane *untimed = NULL;
	bool hosts_differ = false;

	vector_for_each(lane, &merge->heap) {
		struct machine *machine = (*lane)->machine;

		hosts_differ |= !is_same_host(machine, merge->heap.items[0]->machine);
		if (!machine->wall_time)
			untimed = untimed ? untimed : *lane;
		else if (!merge->reference ||
			 (int64_t)(clock_start(machine) - clock_start(merge->reference)) < 0)
			merge->reference = machine;
	}
	if (untimed)
		merge->reference = NULL;
	if (untimed && hosts_differ)
		notices_raise(&merge->stage->model.notices, NOTICE_WARNING, untimed->input.name,
			      "has no wall-clock time, so each host keeps its own clock and the "
			      "order between hosts means nothing; record with -k CLOCK_MONOTONIC");
	if (merge->reference)
		merge->reference->holders++;
	vector_for_each(lane, &merge->heap) {
		align(merge, *lane);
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
		align(merge, lane);
	}
	if (record->has_time)
		lane->time = record->time += lane->shift;
	return true;
}

/* A later file of a session follows the earlier ones, since it needs their mappings. */
static void enlist(struct merge *merge, struct merge_lane *lane)
{
	vector_for_each(other, &merge->heap) {
		struct merge_lane *last = *other;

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

void merge_init(struct merge *merge, struct stage *stage)
{
	*merge = (struct merge){ .stage = stage };
	if (stage->line.operands.count > 1)
		stage->source = (struct record_source){ read_merged, keep_offered, merge };
}

void merge_deinit(struct merge *merge)
{
	for (size_t i = 0; merge->lanes && i < merge->stage->line.operands.count; i++)
		if (merge->lanes[i].is_open)
			input_deinit(&merge->lanes[i].input);
	free(merge->lanes);
	vector_deinit(&merge->heap);
}
