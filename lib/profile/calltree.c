/* Weights summed by path of names. */
#include "lib/profile/calltree.h"

#include "lib/base/text.h"
#include "lib/model/stack.h"

#define OTHER_TOPS_MAX (1 << 19)

void calltree_deinit(struct calltree *tree)
{
	strings_deinit(&tree->names);
	table_deinit(&tree->nodes);
	memo_deinit(&tree->origins);
	memo_deinit(&tree->by_stack);
	table_deinit(&tree->other_tops);
	memo_deinit(&tree->by_location);
	vector_deinit(&tree->steps);
	memo_deinit(&tree->by_thread);
	vector_deinit(&tree->pending);
	buffer_deinit(&tree->text);
	buffer_deinit(&tree->escaped);
}

string_id calltree_intern(struct calltree *tree, struct bytes name)
{
	/* Escaping changes nothing the second time, so a name that is there needs none. */
	string_id known = strings_find(&tree->names, name);

	if (known)
		return known;
	tree->escaped.size = 0;
	text_escape(&tree->escaped, name.size ? name : bytes_of_string("[unknown]"), ";");
	return strings_intern(&tree->names, buffer_view(&tree->escaped));
}

node_id calltree_child(struct calltree *tree, node_id parent, string_id name)
{
	struct calltree_key key = { parent, name };

	return table_intern(&tree->nodes, &key);
}

static node_id child_called(struct calltree *tree, node_id parent, const char *name)
{
	return calltree_child(tree, parent, calltree_intern(tree, bytes_of_string(name)));
}

/* Appends the functions at a location to tree.steps, and returns the index of the outermost. */
static uint32_t list_steps(struct calltree *tree, const struct model *model, location_id id)
{
	const struct location *location = model_location(model, id);

	vector_push(&tree->steps, (struct calltree_step){});
	location_for_each_source(source, model, location) {
		struct bytes name = model_string(model, source.name);
		struct calltree_step step = { .line = source.line, .inlined = source.inlined };

		if (!name.size) {
			tree->text.size = 0;
			location_put_placeholder(model, location, &tree->text);
			name = buffer_view(&tree->text);
		}
		step.name = calltree_intern(tree, name);
		if (tree->keeps_origins && source.file)
			step.file = calltree_intern(tree, model_string(model, source.file));
		vector_push(&tree->steps, step);
	}
	return (uint32_t)tree->steps.count - 1;
}

enum code_kind frame_code_kind(const struct model *model, frame_id frame)
{
	const struct object *object = model_frame_object(model, frame);
	function_id function = model_frame_location(model, frame)->names.function;

	if (!object && function && !model_frame(model, frame)->address)
		return CODE_OTHER;
	if (model_function(model, function)->language == LANGUAGE_PYTHON)
		return CODE_PYTHON;
	if (mode_is_kernel(model_frame(model, frame)->mode))
		return CODE_KERNEL;
	/* perf inject --jit makes a file of each compiled function. */
	if (object && (object->identity.kind == OBJECT_JIT ||
		       bytes_start_with(bytes_of_string(object_basename(object)), "jitted-")))
		return CODE_JIT;
	return CODE_USER;
}

static void note_origin(struct calltree *tree, node_id node, const struct calltree_step *step,
			enum code_kind kind)
{
	struct calltree_origin *origin = memo_at(&tree->origins, 0, node);

	if (!origin->kind)
		origin->kind = step->inlined ? CODE_INLINED : kind;
	if (!origin->file)
		origin->file = step->file;
	if (origin->file != step->file || !step->line)
		return;
	origin->first_line = origin->first_line ? min(origin->first_line, step->line) : step->line;
	origin->last_line = max(origin->last_line, step->line);
}

static node_id descend(struct calltree *tree, const struct model *model, node_id node,
		       frame_id frame)
{
	location_id location = model_frame(model, frame)->location;
	uint32_t *outermost = memo_at(&tree->by_location, model->epoch, location);

	if (!*outermost)
		*outermost = list_steps(tree, model, location);
	for (const struct calltree_step *step = &tree->steps.items[*outermost]; step->name;
	     step--) {
		node = calltree_child(tree, node, step->name);
		if (tree->keeps_origins)
			note_origin(tree, node, step, frame_code_kind(model, frame));
	}
	return node;
}

/* Where the node of a stack under a top is remembered. Valid until the next call. */
static node_id *slot_for(struct calltree *tree, node_id top, stack_id stack)
{
	struct stack_node *first = memo_at(&tree->by_stack, tree->epoch, stack);

	if (!first->top_plus_one)
		first->top_plus_one = top + 1;
	if (likely(first->top_plus_one == top + 1))
		return &first->node;

	struct other_top_key key = { top, stack };
	uint32_t row = table_intern(&tree->other_tops, &key);

	return &tree->other_tops.rows[row].node;
}

static node_id comm_node(struct calltree *tree, const struct record *record)
{
	const struct thread *thread = record->thread;

	/* If folded text has threads' names, they are its first frames. */
	if (!thread)
		return event_is_folded(record->event) && record->sample.stack ?
			       0 :
			       child_called(tree, 0, "");

	struct thread_node *known = memo_at(&tree->by_thread, tree->epoch, thread->id);

	if (known->comm_stamp != thread->comm_stamp)
		*known = (struct thread_node){ thread->comm_stamp,
					       child_called(tree, 0, thread->comm) };
	return known->node;
}

static void forget_if_due(struct calltree *tree, const struct model *model)
{
	bool is_new_epoch = epoch_has_changed(&tree->epoch, model->epoch);

	if (is_new_epoch)
		tree->steps.count = 0;
	if (unlikely(is_new_epoch || tree->other_tops.count >= OTHER_TOPS_MAX))
		table_deinit(&tree->other_tops);
}

static ALWAYS_INLINE node_id find_under(struct calltree *tree, struct model *model, node_id top,
					const struct sample *sample)
{
	node_id node = 0;

	if (stack_end_is_cut(sample->stack_end))
		top = child_called(tree, top, CALLTREE_TRUNCATED);
	stack_for_each(id, model, sample_stack(model, sample)) {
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

node_id calltree_find_sample(struct calltree *tree, struct model *model,
			     const struct record *record)
{
	forget_if_due(tree, model);
	return find_under(tree, model, comm_node(tree, record), &record->sample);
}

node_id calltree_find_stack(struct calltree *tree, struct model *model, const struct sample *sample)
{
	forget_if_due(tree, model);
	return find_under(tree, model, 0, sample);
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
