/* Weights summed by path of names. */
#include "lib/profile/calltree.h"

#include "lib/base/text.h"
#include "lib/model/stack.h"

void calltree_deinit(struct calltree *tree)
{
	strings_deinit(&tree->names);
	table_deinit(&tree->nodes);
	memo_deinit(&tree->by_stack);
	table_deinit(&tree->other_tops);
	memo_deinit(&tree->by_location);
	vector_deinit(&tree->location_names);
	memo_deinit(&tree->by_thread);
	vector_deinit(&tree->pending);
	buffer_deinit(&tree->text);
	buffer_deinit(&tree->escaped);
}

static node_id child_named(struct calltree *tree, node_id parent, string_id name)
{
	struct calltree_key key = { parent, name };

	return table_intern(&tree->nodes, &key);
}

node_id calltree_child(struct calltree *tree, node_id parent, struct bytes name)
{
	return child_named(tree, parent, strings_intern(&tree->names, name));
}

static string_id intern_escaped(struct calltree *tree, struct bytes name)
{
	tree->escaped.size = 0;
	text_escape(&tree->escaped, name.size ? name : bytes_of_string("[unknown]"), ";");
	return strings_intern(&tree->names, buffer_view(&tree->escaped));
}

static uint32_t list_names(struct calltree *tree, const struct model *model, location_id id)
{
	const struct location *location = model_location(model, id);

	if (!tree->location_names.count)
		vector_push(&tree->location_names, 0);

	size_t first = tree->location_names.count;

	location_for_each_source(source, model, location) {
		struct bytes name = model_string(model, source.name);

		if (!name.size) {
			tree->text.size = 0;
			location_put_placeholder(model, location, &tree->text);
			name = buffer_view(&tree->text);
		}
		vector_push(&tree->location_names, intern_escaped(tree, name));
	}
	for (string_id *low = &tree->location_names.items[first],
		       *high = &vector_last(&tree->location_names);
	     low < high; low++, high--) {
		string_id inner = *low;

		*low = *high;
		*high = inner;
	}
	vector_push(&tree->location_names, 0);
	return (uint32_t)first;
}

static node_id descend(struct calltree *tree, const struct model *model, node_id node,
		       frame_id frame)
{
	location_id location = model_frame(model, frame)->location;
	uint32_t *first = memo_at(&tree->by_location, model->epoch, location);

	if (!*first)
		*first = list_names(tree, model, location);
	for (const string_id *name = &tree->location_names.items[*first]; *name; name++)
		node = child_named(tree, node, *name);
	return node;
}

/* Where the node of a stack under a top is remembered. Valid until the next call. */
static node_id *slot_for(struct calltree *tree, node_id top, stack_id stack)
{
	struct stack_node *first = memo_at(&tree->by_stack, tree->epoch, stack);

	if (!first->top)
		first->top = top;
	if (likely(first->top == top))
		return &first->node;

	struct other_top_key key = { top, stack };
	uint32_t row = table_intern(&tree->other_tops, &key);

	return &tree->other_tops.rows[row].node;
}

static node_id comm_node(struct calltree *tree, const struct thread *thread)
{
	if (!thread)
		return calltree_child(tree, 0, bytes_of_string("[unknown]"));

	struct thread_node *known = memo_at(&tree->by_thread, tree->epoch, thread->id);

	if (known->comm_stamp != thread->comm_stamp)
		*known = (struct thread_node){
			thread->comm_stamp,
			child_named(tree, 0, intern_escaped(tree, bytes_of_string(thread->comm)))
		};
	return known->node;
}

node_id calltree_find_sample(struct calltree *tree, struct model *model,
			     const struct record *record)
{
	if (unlikely(tree->epoch != model->epoch)) {
		tree->epoch = model->epoch;
		tree->location_names.count = 0;
		table_deinit(&tree->other_tops);
	}

	node_id top = comm_node(tree, record->thread), node = 0;

	if (stack_end_is_cut(record->sample.stack_end))
		top = calltree_child(tree, top, bytes_of_string(CALLTREE_TRUNCATED));
	stack_for_each(id, model, sample_stack(model, &record->sample)) {
		node = *slot_for(tree, top, id);
		if (node)
			break;
		vector_push(&tree->pending, id);
	}
	if (!node)
		node = top;
	while (tree->pending.count) {
		stack_id id = vector_pop(&tree->pending);

		node = descend(tree, model, node, model_stack(model, id)->frame);
		*slot_for(tree, top, id) = node;
	}
	return node;
}

void calltree_children_init(struct calltree_children *children, const struct calltree *tree)
{
	size_t count = tree->nodes.count;
	uint32_t *first = xcalloc(count + 3, sizeof(*first));

	/* A counting sort by parent, shifted so that placing the nodes leaves `first` right. */
	*children = (struct calltree_children){ first, xcalloc(count, sizeof(node_id)) };
	for (node_id node = 1; node <= count; node++)
		first[tree->nodes.rows[node].key.parent + 2]++;
	for (size_t i = 2; i < count + 3; i++)
		first[i] += first[i - 1];
	for (node_id node = 1; node <= count; node++)
		children->nodes[first[tree->nodes.rows[node].key.parent + 1]++] = node;
}

void calltree_children_deinit(struct calltree_children *children)
{
	free(children->first);
	free(children->nodes);
}
