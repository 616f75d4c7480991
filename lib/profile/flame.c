/* Lays a call tree out as the boxes of a flame graph. */
#include "lib/profile/flame.h"

#define BOXES_MAX 12000
#define NARROWEST 50000 /* a box has at least one part in this many of the whole */

/* A box that may be drawn. */
struct candidate {
	struct calltree_key key;
	node_id source; /* a node of the tree, for its origin */
	uint64_t weight, base;
	uint32_t box; /* its index, or 0 if it is not drawn */
};

struct candidates {
	TABLE(struct candidate) all; /* row 0 is everything */
	uint64_t least;
};

/* A stack on its way from its leaf to its root. */
struct climber {
	node_id at;
	uint32_t row;
	uint64_t weight, base;
};

void flame_deinit(struct flame *flame)
{
	memo_deinit(&flame->base);
	vector_deinit(&flame->boxes);
	free(flame->ends);
}

void flame_take_base(struct flame *flame)
{
	flame->base_decimals = flame->tree->decimals;
	for (node_id node = 1; node <= flame->tree->nodes.count; node++) {
		*memo_at(&flame->base, 0, node) = flame->tree->nodes.rows[node].self;
		flame->tree->nodes.rows[node].self = 0;
	}
}

static uint64_t base_of(struct flame *flame, node_id node)
{
	uint64_t weight = flame->compares ? *memo_at(&flame->base, 0, node) : 0;
	unsigned int decimals = flame->tree->decimals;

	if (decimals < flame->base_decimals)
		return weight / power_of_ten(flame->base_decimals - decimals);
	if (__builtin_mul_overflow(weight, power_of_ten(decimals - flame->base_decimals), &weight))
		return UINT64_MAX;
	return weight;
}

/* The weight of each node with all above it, in the tree or its base. The caller frees it. */
static uint64_t *sum_totals(struct flame *flame, bool of_base)
{
	const struct calltree_node *nodes = flame->tree->nodes.rows;
	uint64_t *totals = xcalloc(flame->tree->nodes.count + 1, sizeof(*totals));

	for (node_id node = flame->tree->nodes.count; node; node--) {
		weight_add(&totals[node], of_base ? base_of(flame, node) : nodes[node].self);
		weight_add(&totals[nodes[node].key.parent], totals[node]);
	}
	return totals;
}

static void gather_forward(struct flame *flame, struct candidates *found, const uint64_t *totals,
			   const uint64_t *bases)
{
	AUTO_FREE uint32_t *rows = xcalloc(flame->tree->nodes.count + 1, sizeof(*rows));

	for (node_id node = 1; node <= flame->tree->nodes.count; node++) {
		struct calltree_key key = flame->tree->nodes.rows[node].key;
		struct candidate candidate = {
			{ rows[key.parent], key.name }, node, totals[node], bases[node]
		};

		if (totals[node] >= found->least)
			rows[node] = table_append(&found->all, &candidate);
		else
			flame->omits |= totals[node] > 0;
	}
}

/* All stacks climb a level at a time, so those in a box that is too narrow stop early. */
static void gather_reverse(struct flame *flame, struct candidates *found)
{
	const struct calltree_node *nodes = flame->tree->nodes.rows;
	VECTOR(struct climber) climbers = {};

	for (node_id node = 1; node <= flame->tree->nodes.count; node++)
		if (nodes[node].self || base_of(flame, node))
			vector_push(&climbers, (struct climber){ node, 0, nodes[node].self,
								 base_of(flame, node) });
	while (climbers.count) {
		size_t kept = 0;

		vector_for_each(climber, &climbers) {
			struct calltree_key key = { climber->row, nodes[climber->at].key.name };

			climber->row = table_intern(&found->all, &key);

			struct candidate *candidate = &found->all.rows[climber->row];

			candidate->source = candidate->source ? candidate->source : climber->at;
			weight_add(&candidate->weight, climber->weight);
			weight_add(&candidate->base, climber->base);
			climber->at = nodes[climber->at].key.parent;
		}
		vector_for_each(climber, &climbers)
			if (climber->at && found->all.rows[climber->row].weight >= found->least)
				climbers.items[kept++] = *climber;
		climbers.count = kept;
	}
	vector_deinit(&climbers);
}

/* Of equal weights the older row comes first, so no box is chosen without the one below it. */
static int heaviest_first(const void *a, const void *b, void *rows)
{
	const struct candidate *all = rows;
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	int order = compare(all[right].weight, all[left].weight);

	return order ? order : compare(left, right);
}

struct ordering {
	const struct candidate *all;
	const struct strings *names;
};

static int by_parent_and_name(const void *a, const void *b, void *context)
{
	const struct ordering *ordering = context;
	struct calltree_key left = ordering->all[*(const uint32_t *)a].key;
	struct calltree_key right = ordering->all[*(const uint32_t *)b].key;

	if (left.parent != right.parent)
		return compare(left.parent, right.parent);
	return bytes_compare(strings_get(ordering->names, left.name),
			     strings_get(ordering->names, right.name));
}

/* Other collapsers tell the kind of a frame by the end of its name. */
static struct calltree_origin origin_of(struct calltree *tree, node_id node)
{
	static const char *const marks[CODE_KIND_COUNT] = {
		[CODE_KERNEL] = "_[k]", [CODE_JIT] = "_[j]", [CODE_INLINED] = "_[i]"
	};
	struct calltree_origin origin = *memo_at(&tree->origins, 0, node);

	for (enum code_kind kind = 0; kind < CODE_KIND_COUNT; kind++)
		if (marks[kind] && bytes_end_with(calltree_name(tree, node), marks[kind]))
			origin.kind = kind;
	return origin;
}

static int left_to_right(const void *a, const void *b)
{
	const struct flame_box *left = a, *right = b;

	return left->start != right->start ? compare(left->start, right->start) :
					     compare(left->depth, right->depth);
}

static void place_boxes(struct flame *flame, const struct candidates *found)
{
	struct candidate *all = found->all.rows;
	struct ordering ordering = { all, &flame->tree->names };
	AUTO_FREE uint32_t *chosen = xcalloc(found->all.count + 1, sizeof(*chosen));
	AUTO_FREE struct {
		uint64_t edge;
		uint32_t depth;
	} *next = xcalloc(found->all.count + 1, sizeof(*next)); /* where a row's next child goes */
	size_t count = 0;

	for (uint32_t row = 1; row <= found->all.count; row++) {
		if (all[row].weight >= found->least)
			chosen[count++] = row;
		else
			flame->omits |= all[row].weight > 0;
	}
	qsort_r(chosen, count, sizeof(*chosen), heaviest_first, all);
	flame->omits |= count > BOXES_MAX;
	count = min(count, BOXES_MAX);
	qsort_r(chosen, count, sizeof(*chosen), by_parent_and_name, &ordering);

	for (size_t i = 0; i < count; i++) {
		const struct candidate *row = &all[chosen[i]];
		struct flame_box box = { .name = row->key.name,
					 .depth = next[row->key.parent].depth + 1,
					 .start = next[row->key.parent].edge,
					 .weight = row->weight,
					 .base = row->base,
					 .origin = origin_of(flame->tree, row->source),
					 .candidate = chosen[i] };

		next[chosen[i]].edge = box.start;
		next[chosen[i]].depth = box.depth;
		weight_add(&next[row->key.parent].edge, box.weight);
		flame->depth = max(flame->depth, box.depth);
		vector_push(&flame->boxes, box);
	}
	vector_sort(&flame->boxes, left_to_right);
	for (uint32_t box = 1; box < flame->boxes.count; box++)
		all[flame->boxes.items[box].candidate].box = box;
}

static void find_ends_forward(struct flame *flame, const struct candidates *found)
{
	for (uint32_t row = 1; row <= found->all.count; row++)
		flame->ends[found->all.rows[row].source].box = found->all.rows[row].box;
	for (node_id node = 1; node <= flame->tree->nodes.count; node++)
		if (!flame->ends[node].box)
			flame->ends[node] = (struct flame_end){
				flame->ends[flame->tree->nodes.rows[node].key.parent].box, node
			};
}

static struct flame_end find_end_reverse(const struct flame *flame, struct candidates *found,
					 node_id leaf)
{
	const struct calltree_node *nodes = flame->tree->nodes.rows;
	struct flame_end end = { 0, leaf };

	for (uint32_t row = 0; end.rest; end.rest = nodes[end.rest].key.parent) {
		struct calltree_key key = { row, nodes[end.rest].key.name };

		row = table_find(&found->all, &key);
		if (!found->all.rows[row].box)
			break;
		end.box = found->all.rows[row].box;
	}
	return end;
}

static void find_ends(struct flame *flame, struct candidates *found)
{
	flame->ends = xcalloc(flame->tree->nodes.count + 1, sizeof(*flame->ends));
	if (!flame->reverse)
		find_ends_forward(flame, found);
	for (node_id node = 1; node <= flame->tree->nodes.count; node++) {
		uint64_t self = flame->tree->nodes.rows[node].self;

		if (self && flame->reverse)
			flame->ends[node] = find_end_reverse(flame, found, node);
		else if (self && !flame->ends[node].rest)
			flame->boxes.items[flame->ends[node].box].self = self;
	}
}

/* The weight of the stacks that hold CALLTREE_TRUNCATED, once or more. */
static uint64_t weigh_cut(const struct calltree *tree)
{
	string_id mark = strings_find(&tree->names, bytes_of_string(CALLTREE_TRUNCATED));
	AUTO_FREE bool *is_cut = xcalloc(tree->nodes.count + 1, sizeof(*is_cut));
	uint64_t weight = 0;

	for (node_id node = 1; mark && node <= tree->nodes.count; node++) {
		const struct calltree_node *row = &tree->nodes.rows[node];

		is_cut[node] = row->key.name == mark || is_cut[row->key.parent];
		weight_add(&weight, is_cut[node] ? row->self : 0);
	}
	return weight;
}

void flame_lay_out(struct flame *flame)
{
	const struct calltree *tree = flame->tree;
	AUTO_FREE uint64_t *totals = sum_totals(flame, false);
	AUTO_FREE uint64_t *bases = sum_totals(flame, true);
	struct candidates found = { .least = totals[0] / NARROWEST + 1 };

	table_init(&found.all);
	if (flame->reverse)
		gather_reverse(flame, &found);
	else
		gather_forward(flame, &found, totals, bases);
	vector_push(&flame->boxes, (struct flame_box){ .weight = totals[0], .base = bases[0] });
	place_boxes(flame, &found);
	find_ends(flame, &found);
	table_deinit(&found.all);

	flame->cut = weigh_cut(tree);
	for (node_id node = 1; node <= tree->nodes.count; node++)
		if (!totals[node])
			weight_add(&flame->gone, base_of(flame, node));
}
