/*
 * Folded stacks. Whole lines are never sorted: under one node, each child starts its own line,
 * "name WEIGHT", and the lines below it, "name;", and sorting those pieces sorts the lines.
 */
#include "formats/folded/writer.h"

#define SUFFIX_SIZE_MAX 23

struct piece {
	struct bytes name;
	node_id node;
	uint32_t prefix_size; /* of the line, up to this piece */
	uint8_t suffix_size;
	uint8_t suffix[SUFFIX_SIZE_MAX];
};

struct folder {
	const struct calltree *tree;
	struct calltree_children children;
	VECTOR(struct piece) pending; /* the next is the last */
	struct buffer line, suffix;
};

static int piece_byte(const struct piece *piece, size_t at)
{
	if (at < piece->name.size)
		return piece->name.data[at];
	return at - piece->name.size < piece->suffix_size ? piece->suffix[at - piece->name.size] :
							    -1;
}

static int in_reverse_order(const void *a, const void *b)
{
	const struct piece *left = b, *right = a;
	size_t at = min(left->name.size, right->name.size);
	int order = memcmp(left->name.data, right->name.data, at);

	for (; !order && (piece_byte(left, at) >= 0 || piece_byte(right, at) >= 0); at++)
		order = piece_byte(left, at) - piece_byte(right, at);
	return order;
}

static void add_piece(struct folder *folder, node_id node)
{
	struct piece piece = { .name = calltree_name(folder->tree, node),
			       .node = node,
			       .prefix_size = (uint32_t)folder->line.size,
			       .suffix_size = (uint8_t)folder->suffix.size };

	memcpy(piece.suffix, folder->suffix.data, folder->suffix.size);
	vector_push(&folder->pending, piece);
	folder->suffix.size = 0;
}

static void put_weight(struct buffer *out, uint64_t weight, unsigned int decimals)
{
	for (; decimals && weight % 10 == 0; decimals--)
		weight /= 10;
	if (!decimals) {
		buffer_put_decimal(out, weight, 0);
		return;
	}
	buffer_put_decimal(out, weight / power_of_ten(decimals), 0);
	buffer_put_byte(out, '.');
	buffer_put_zero_padded(out, weight % power_of_ten(decimals), decimals);
}

static void add_children(struct folder *folder, node_id parent)
{
	const uint32_t *first = folder->children.first;
	size_t before = folder->pending.count;

	for (uint32_t i = first[parent]; i < first[parent + 1]; i++) {
		node_id node = folder->children.nodes[i];
		uint64_t weight = folder->tree->nodes.rows[node].self;

		if (weight) {
			buffer_put_byte(&folder->suffix, ' ');
			put_weight(&folder->suffix, weight, folder->tree->decimals);
			add_piece(folder, node);
		}
		if (first[node] < first[node + 1]) {
			buffer_put_byte(&folder->suffix, ';');
			add_piece(folder, node);
		}
	}
	if (folder->pending.count > before + 1)
		qsort(folder->pending.items + before, folder->pending.count - before,
		      sizeof(struct piece), in_reverse_order);
}

void folded_write(const struct calltree *tree, struct sink *sink)
{
	struct folder folder = { .tree = tree };

	calltree_children_init(&folder.children, tree);
	add_children(&folder, 0);
	while (folder.pending.count && !sink->error) {
		struct piece piece = vector_pop(&folder.pending);

		folder.line.size = piece.prefix_size;
		buffer_put_bytes(&folder.line, piece.name);
		buffer_put(&folder.line, piece.suffix, piece.suffix_size);
		if (piece.suffix[0] == ';') {
			add_children(&folder, piece.node);
			continue;
		}
		buffer_put_bytes(&sink->buffer, buffer_view(&folder.line));
		buffer_put_byte(&sink->buffer, '\n');
		sink_poll(sink);
	}
	calltree_children_deinit(&folder.children);
	vector_deinit(&folder.pending);
	buffer_deinit(&folder.line);
	buffer_deinit(&folder.suffix);
}
