/*
 * Weights summed by path of names: comm, then the functions from the root down. It owns its
 * names, so it outlives resets, and grows with the distinct paths, not the distinct addresses.
 */
#pragma once

#include "lib/model/model.h"
#include "lib/profile/weight.h"

#define CALLTREE_TRUNCATED "[truncated]"

typedef uint32_t node_id; /* 0 is the root */

struct calltree_node {
	struct calltree_key {
		node_id parent; /* a lower number than this node's */
		string_id name; /* escaped, so it has no ';' and no control character */
	} key;
	uint64_t self; /* the weight of the paths that end here */
};

enum code_kind {
	CODE_OTHER, /* a thread's name, a marker, or a name from text */
	CODE_USER,
	CODE_KERNEL,
	CODE_JIT,
	CODE_INLINED,
	CODE_PYTHON,
	CODE_KIND_COUNT,
};

/* Of the real function, so never CODE_INLINED. */
enum code_kind frame_code_kind(const struct model *model, frame_id frame);

/* Where a node's function is: its kind and file as first seen, and the lines seen in that file. */
struct calltree_origin {
	enum code_kind kind;
	string_id file; /* in calltree.names */
	uint32_t first_line, last_line;
};

/* One function at a location. */
struct calltree_step {
	string_id name, file;
	uint32_t line;
	bool inlined;
};

struct stack_node {
	node_id top_plus_one; /* 0 while the stack is unseen */
	node_id node;
};

struct other_top {
	struct other_top_key {
		node_id top;
		stack_id stack;
	} key;
	node_id node;
};

struct thread_node {
	uint64_t comm_stamp;
	node_id node;
};

/* Zeroed, it is empty. */
struct calltree {
	struct strings names;
	TABLE(struct calltree_node) nodes;
	unsigned int decimals; /* of the weights, which are scaled; only folded text has any */
	bool keeps_origins; /* set it before the first sample */
	MEMO(struct calltree_origin) origins; /* by node, with epoch 0 */

	/*
	 * Caches by the model's numbers. A stack's path starts at its "top": the node of its
	 * thread's name, or of CALLTREE_TRUNCATED under that. Most stacks are only ever seen under
	 * one top.
	 */
	uint32_t epoch;
	MEMO(struct stack_node) by_stack; /* under the first top that the stack was seen with */
	TABLE(struct other_top) other_tops;
	MEMO(uint32_t) by_location; /* an index into steps */
	VECTOR(struct calltree_step) steps; /* runs, innermost first, each after one with no name */
	MEMO(struct thread_node) by_thread;

	VECTOR(stack_id) pending;
	struct buffer text, escaped;
};

void calltree_deinit(struct calltree *tree);

/* The number of a name, once escaped. */
string_id calltree_intern(struct calltree *tree, struct bytes name);

/* The child of that name, added if it is new. */
node_id calltree_child(struct calltree *tree, node_id parent, string_id name);

/* The node at which a sample's path ends. */
node_id calltree_find_sample(struct calltree *tree, struct model *model,
			     const struct record *record);

/* The same for a path without the thread's name, which is the root if there is no frame. */
node_id calltree_find_stack(struct calltree *tree, struct model *model,
			    const struct sample *sample);

static inline uint64_t power_of_ten(unsigned int exponent)
{
	uint64_t power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

/* How a weight of 1 is stored in the tree's nodes. */
static inline double calltree_scale(const struct calltree *tree)
{
	return (double)power_of_ten(tree->decimals);
}

static inline void calltree_add(struct calltree *tree, node_id node, uint64_t weight)
{
	assert(!tree->decimals);
	weight_add(&tree->nodes.rows[node].self, weight);
}

static inline struct bytes calltree_name(const struct calltree *tree, node_id node)
{
	return strings_get(&tree->names, tree->nodes.rows[node].key.name);
}

/* The children of node n are nodes[first[n]] up to nodes[first[n + 1]], oldest first. */
struct calltree_children {
	uint32_t *first;
	node_id *nodes;
};

void calltree_children_init(struct calltree_children *children, const struct calltree *tree);
void calltree_children_deinit(struct calltree_children *children);
