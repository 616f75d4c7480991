/*
 * What the script needs beyond the boxes: the frames that were left out, so that a search finds
 * them, and with a timeline when each stack ran. weights.js reads it. It is a line of numbers, and
 * then a line for each name. For each stack, in the order of their boxes, the numbers are:
 *
 *	its last box, less that of the stack before
 *	the number, from 1, of an earlier left-out frame that it goes on from, or 0
 *	a count of further left-out frames, and the name of each, from 0
 *	a count of slices, and for each its distance from the one before, and its weight
 *
 * A weight of 0 repeats the last. A number is digits of five bits, the lowest first, each added to
 * '?', with 32 more unless it is the last.
 */
#include "formats/svg/painter.h"

/* The stacks may fill the file up to FILE_SIZE, but always get ROOM_MIN. */
#define FILE_SIZE 2950000
#define ROOM_MIN KIB(512)

#define CELL_SIZE_MIN 2
#define SAMPLES_MAX (1 << 18)

/* One stack in one slice. */
struct cell {
	uint32_t box;
	node_id node;
	uint32_t slice;
	uint64_t weight;
};

struct cells {
	struct cell *items;
	size_t count, capacity; /* as in a VECTOR */
};

struct encoder {
	const struct painter *painter;
	struct buffer numbers, names;
	MEMO(uint32_t) frame_numbers, name_numbers; /* from 1; by node, and by the tree's names */
	uint32_t frame_count, name_count, box;
	uint64_t weight;
	VECTOR(node_id) frames;
};

static int in_order(const void *a, const void *b)
{
	const struct cell *left = a, *right = b;

	if (left->box != right->box)
		return compare(left->box, right->box);
	return left->node != right->node ? compare(left->node, right->node) :
					   compare(left->slice, right->slice);
}

static void list_cells(const struct flame *flame, struct cells *cells)
{
	const struct slices *slices = flame->slices;

	for (uint32_t row = 1; slices && row <= slices->cells.count; row++) {
		const struct slice_cell *cell = &slices->cells.rows[row];

		if (cell->weight)
			vector_push(cells,
				    (struct cell){
					    flame->ends[cell->key.node].box, cell->key.node,
					    (uint32_t)(cell->key.slice - slices_first(slices)),
					    cell->weight });
	}
	for (node_id node = 1; !slices && node <= flame->tree->nodes.count; node++)
		if (flame->tree->nodes.rows[node].self && flame->ends[node].rest)
			vector_push(cells, (struct cell){ flame->ends[node].box, node, 0,
							  flame->tree->nodes.rows[node].self });
	vector_sort(cells, in_order);
}

/*
 * Keeps the cells that weigh `quantum` or more. Of the others, laid end to end, it takes one sample
 * from a place in each quantum that looks random, so that no pattern in the stacks can bias sums.
 */
static void sample_cells(const struct cells *all, uint64_t quantum, struct cells *kept)
{
	uint64_t passed = 0, taken = 0;

	kept->count = 0;
	vector_for_each(each, all) {
		struct cell cell = *each;

		if (cell.weight < quantum) {
			weight_add(&passed, cell.weight);
			for (cell.weight = 0; taken <= passed / quantum; taken++) {
				if (hash_mix(hash_mix(1, taken), 0) % quantum >=
				    passed - taken * quantum)
					break;
				weight_add(&cell.weight, quantum);
			}
		}
		if (cell.weight)
			vector_push(kept, cell);
	}
}

static void put_number(struct encoder *encoder, uint64_t number)
{
	for (; number >= 32; number >>= 5)
		buffer_put_byte(&encoder->numbers, (uint8_t)('?' + 32 + number % 32));
	buffer_put_byte(&encoder->numbers, (uint8_t)('?' + number));
}

static void put_name(struct encoder *encoder, string_id name)
{
	uint32_t *number = memo_at(&encoder->name_numbers, 0, name);

	if (!*number) {
		*number = ++encoder->name_count;
		buffer_put_byte(&encoder->names, '\n');
		svg_put_text(&encoder->names, painter_name(encoder->painter, name), NAME_SIZE_MAX);
	}
	put_number(encoder, *number - 1);
}

static void put_frames(struct encoder *encoder, node_id node)
{
	const struct flame *flame = encoder->painter->flame;

	for (; node && !*memo_at(&encoder->frame_numbers, 0, node);
	     node = flame_next_left_out(flame, node))
		vector_push(&encoder->frames, node);
	put_number(encoder, *memo_at(&encoder->frame_numbers, 0, node));
	put_number(encoder, encoder->frames.count);
	while (encoder->frames.count) {
		node = vector_pop(&encoder->frames);
		*memo_at(&encoder->frame_numbers, 0, node) = ++encoder->frame_count;
		put_name(encoder, flame->tree->nodes.rows[node].key.name);
	}
}

static void put_stack(struct encoder *encoder, const struct cell *cells, size_t count)
{
	put_number(encoder, cells->box - encoder->box);
	encoder->box = cells->box;
	put_frames(encoder, encoder->painter->flame->ends[cells->node].rest);
	put_number(encoder, count);
	for (size_t i = 0; i < count; i++) {
		put_number(encoder, cells[i].slice - (i ? cells[i - 1].slice : 0));
		put_number(encoder, cells[i].weight == encoder->weight ? 0 : cells[i].weight);
		encoder->weight = cells[i].weight;
	}
}

/* Writes nothing, and says so, if they take too much room. */
static bool put_cells(const struct painter *painter, const struct cells *cells, bool are_sampled)
{
	struct encoder encoder = { painter };
	size_t room = FILE_SIZE - min(painter->out->size, FILE_SIZE - ROOM_MIN);
	bool fits = cells->count <= room / CELL_SIZE_MIN;

	for (size_t start = 0, end = 0; fits && start < cells->count; start = end) {
		while (end < cells->count && cells->items[end].node == cells->items[start].node)
			end++;
		put_stack(&encoder, &cells->items[start], end - start);
		fits = encoder.numbers.size + encoder.names.size <= room;
	}
	if (fits) {
		buffer_printf(painter->out, "<metadata id=\"stacks\"%s>",
			      are_sampled ? " class=\"sampled\"" : "");
		buffer_put_bytes(painter->out, buffer_view(&encoder.numbers));
		buffer_put_bytes(painter->out, buffer_view(&encoder.names));
		buffer_put_string(painter->out, "</metadata>\n");
	}
	buffer_deinit(&encoder.numbers);
	buffer_deinit(&encoder.names);
	memo_deinit(&encoder.frame_numbers);
	memo_deinit(&encoder.name_numbers);
	vector_deinit(&encoder.frames);
	return fits;
}

void svg_put_stacks(const struct painter *painter)
{
	struct cells all = {}, kept = {};
	uint64_t total = 0;

	list_cells(painter->flame, &all);
	vector_for_each(cell, &all)
		weight_add(&total, cell->weight);

	bool is_done = put_cells(painter, &all, false);

	for (uint64_t samples = SAMPLES_MAX; !is_done; samples /= 2) {
		if (samples)
			sample_cells(&all, total / samples + (total < UINT64_MAX), &kept);
		else
			kept.count = 0;
		is_done = put_cells(painter, &kept, true);
	}
	vector_deinit(&all);
	vector_deinit(&kept);
}
