/*
 * An address space, as a persistent treap: fork shares the root, and a change copies only the
 * shared nodes on its path. Functions that take a node take over one reference to it.
 */
#include "lib/model/space.h"

#include "lib/base/hash.h"

struct space_node {
	struct mapping mapping;
	struct space_node *left, *right;
	uint32_t priority, references;
};

static struct space_node *share(struct space_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void release(struct space_node *node)
{
	if (!node || --node->references)
		return;
	release(node->left);
	release(node->right);
	node->mapping.object->mappings--;
	free(node);
}

static struct space_node *node_create(const struct mapping *mapping)
{
	struct space_node *node = xmalloc(sizeof(*node));

	/* Seeded by where the node lives, so that no input can choose the tree's shape. */
	*node = (struct space_node){
		.mapping = *mapping,
		.priority = (uint32_t)hash_mix(hash_mix(0, (uintptr_t)node), mapping->start),
		.references = 1,
	};
	mapping->object->mappings++;
	return node;
}

/* A node that nobody else sees, and so may be changed. */
static struct space_node *unshare(struct space_node *node)
{
	if (node->references == 1)
		return node;

	struct space_node *copy = node_create(&node->mapping);

	copy->priority = node->priority;
	copy->left = share(node->left);
	copy->right = share(node->right);
	node->references--;
	return copy;
}

/* Everything in `low` lies below everything in `high`. */
static struct space_node *join(struct space_node *low, struct space_node *high)
{
	if (!low || !high)
		return low ? low : high;
	if (low->priority > high->priority) {
		low = unshare(low);
		low->right = join(low->right, high);
		return low;
	}
	high = unshare(high);
	high->left = join(low, high->left);
	return high;
}

/* Divides a tree at an address. `rest` gets the upper part of a mapping that straddles it. */
static void divide(struct space_node *node, uint64_t address, struct space_node **low,
		   struct space_node **high, struct mapping *rest)
{
	if (!node) {
		*low = *high = NULL;
		return;
	}
	node = unshare(node);
	if (node->mapping.start >= address) {
		*high = node;
		divide(node->left, address, low, &node->left, rest);
		return;
	}
	if (node->mapping.end > address) {
		*rest = node->mapping;
		rest->offset = mapping_offset(rest, address);
		rest->start = node->mapping.end = address;
	}
	*low = node;
	divide(node->right, address, &node->right, high, rest);
}

static void split(struct space_node *node, uint64_t address, struct space_node **low,
		  struct space_node **high)
{
	struct mapping rest = {};

	divide(node, address, low, high, &rest);
	if (rest.object)
		*high = join(node_create(&rest), *high);
}

static void replace(struct space *space, uint64_t start, uint64_t end, struct space_node *with)
{
	struct space_node *low, *covered, *high;

	split(space->root, start, &low, &high);
	split(high, end, &covered, &high);
	release(covered);
	space->root = join(join(low, with), high);
}

void space_map(struct space *space, const struct mapping *mapping)
{
	if (mapping->start < mapping->end)
		replace(space, mapping->start, mapping->end, node_create(mapping));
}

void space_unmap(struct space *space, uint64_t start, uint64_t end)
{
	if (start < end)
		replace(space, start, end, NULL);
}

void space_deinit(struct space *space)
{
	release(space->root);
	release(space->before_exec);
	*space = (struct space){};
}

void space_copy(struct space *to, const struct space *from)
{
	struct space copy = { share(from->root), share(from->before_exec), from->stamp };

	space_deinit(to);
	*to = copy;
}

void space_exec(struct space *space)
{
	release(space->before_exec);
	space->before_exec = TAKE(space->root);
}

void space_end_exec(struct space *space)
{
	release(TAKE(space->before_exec));
}

static const struct mapping *first_ending_after(const struct space_node *node, uint64_t address)
{
	const struct mapping *best = NULL;

	while (node) {
		if (node->mapping.end <= address) {
			node = node->right;
			continue;
		}
		best = &node->mapping;
		if (best->start <= address)
			break;
		node = node->left;
	}
	return best;
}

const struct mapping *space_next(const struct space *space, uint64_t address)
{
	return first_ending_after(space->root, address);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = first_ending_after(space->root, address);

	if (!mapping || mapping->start > address)
		mapping = first_ending_after(space->before_exec, address);
	return mapping && mapping->start <= address ? mapping : NULL;
}
