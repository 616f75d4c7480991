/* Self and total weight by sort keys. */
#include "lib/report/breakdown.h"

#include "lib/base/cursor.h"

static void forget_rows(struct breakdown *breakdown)
{
	table_deinit(&breakdown->rows);
	for (size_t row = 0; row < breakdown->spreads.memo.count; row++)
		durations_deinit(&breakdown->spreads.slots[row]);
	memo_deinit(&breakdown->spreads);
	memo_deinit(&breakdown->by_frame);
}

void breakdown_deinit(struct breakdown *breakdown)
{
	forget_rows(breakdown);
	wanted_function_deinit(&breakdown->function);
	table_deinit(&breakdown->contexts);
	strings_deinit(&breakdown->values);
	vector_deinit(&breakdown->order);
	path_set_deinit(&breakdown->paths);
	vector_deinit(&breakdown->steps);
	vector_deinit(&breakdown->calls);
	memo_deinit(&breakdown->by_thread);
	buffer_deinit(&breakdown->text);
}

static string_id intern_text(struct breakdown *breakdown)
{
	string_id id = strings_intern(&breakdown->values, buffer_view(&breakdown->text));

	breakdown->text.size = 0;
	return id;
}

static uint32_t intern_context(struct breakdown *breakdown, const struct record *record,
			       uint64_t slice)
{
	sort_keys_put_sample(breakdown->keys, breakdown->model, record, &breakdown->text);

	struct breakdown_context context = { slice, intern_text(breakdown) };

	return table_intern(&breakdown->contexts, &context);
}

uint32_t breakdown_context(struct breakdown *breakdown, const struct record *record)
{
	const struct thread *thread = record->thread;
	uint64_t slice = sort_keys_slice(breakdown->keys, breakdown->model, record);

	if (!thread || breakdown->keys->has_more_than_thread)
		return intern_context(breakdown, record, slice);

	struct thread_context *known = memo_at(&breakdown->by_thread, breakdown->model->epoch,
					       thread->id);

	if (known->comm_stamp != thread->comm_stamp || known->slice != slice)
		*known = (struct thread_context){ thread->comm_stamp, slice,
						  intern_context(breakdown, record, slice) };
	return known->context;
}

static void add_step(struct breakdown *breakdown, struct frame_function function)
{
	const struct model *model = breakdown->model;

	sort_keys_put_function(breakdown->keys, model, &function, &breakdown->text);
	vector_push(&breakdown->steps,
		    (struct breakdown_step){ .place = intern_text(breakdown),
					     .matches = breakdown->function.pattern &&
							wanted_function_is(&breakdown->function,
									   model,
									   function.source.name),
					     .is_last = !function.source.inlined });
}

static void add_steps(struct breakdown *breakdown, frame_id frame)
{
	const struct model *model = breakdown->model;

	if (epoch_has_changed(&breakdown->steps_epoch, model->epoch))
		breakdown->steps.count = 0;
	breakdown->by_frame.slots[frame] = (uint32_t)breakdown->steps.count + 1;
	if (breakdown->view == VIEW_ALL)
		add_step(breakdown, frame_real_function(model, frame));
	else
		location_for_each_source(source, model, model_frame_location(model, frame))
			add_step(breakdown, (struct frame_function){ frame, source });
}

/* Valid until the next call. */
static ALWAYS_INLINE struct breakdown_step *steps_of(struct breakdown *breakdown, frame_id frame)
{
	const uint32_t *first = memo_at(&breakdown->by_frame, breakdown->model->epoch, frame);

	if (unlikely(!*first))
		add_steps(breakdown, frame);
	return &breakdown->steps.items[*first - 1];
}

static uint32_t find_row(struct breakdown *breakdown, const struct tally_entry *entry,
			 string_id place, uint32_t parent)
{
	struct breakdown_key key = { entry->key.event, entry->key.context, place, parent };

	return table_intern(&breakdown->rows, &key);
}

static ALWAYS_INLINE void add_to_row(struct breakdown *breakdown, const struct tally_entry *entry,
				     uint32_t row, bool is_self)
{
	struct sums *sums = &breakdown->rows.rows[row].sums;

	if (unlikely(breakdown->keeps_spreads) && sums->last_walk != breakdown->walk)
		durations_add(memo_at(&breakdown->spreads, 0, row), entry->weight);
	sums_add(sums, entry, breakdown->walk, is_self);
}

static void add_to_place(struct breakdown *breakdown, const struct tally_entry *entry,
			 string_id place, bool is_self)
{
	add_to_row(breakdown, entry, find_row(breakdown, entry, place, 0), is_self);
}

/* A frame is mostly met in the context that it was met in before, which spares a look-up. */
static ALWAYS_INLINE void add_frame(struct breakdown *breakdown, const struct tally_entry *entry,
				    frame_id frame, bool is_self)
{
	struct breakdown_step *step = steps_of(breakdown, frame);

	if (unlikely(!step->row ||
		     breakdown->rows.rows[step->row].key.context != entry->key.context ||
		     breakdown->rows.rows[step->row].key.event != entry->key.event))
		step->row = find_row(breakdown, entry, step->place, 0);
	add_to_row(breakdown, entry, step->row, is_self);
}

static void add_all(struct breakdown *breakdown, const struct tally_entry *entry)
{
	add_frame(breakdown, entry, entry->key.ip, true);
	if (!breakdown->keys->has_frame)
		return;
	stack_for_each(id, breakdown->model, entry->key.stack)
		add_frame(breakdown, entry, model_stack(breakdown->model, id)->frame, false);
}

/* A place that is no function: its first value is the label, and the others are empty. */
static string_id label_place(struct breakdown *breakdown, const char *label)
{
	buffer_put_string(&breakdown->text, breakdown->keys->has_frame ? label : "");
	vector_for_each(key, &breakdown->keys->all)
		if (sort_key_is_of_frame(key))
			buffer_put_byte(&breakdown->text, '\0');
	return intern_text(breakdown);
}

static void list_calls(struct breakdown *breakdown, const struct tally_entry *entry)
{
	const struct model *model = breakdown->model;
	const struct stack alone = { 0, entry->key.ip };

	breakdown->calls.count = 0;
	for (const struct stack *level = entry->key.stack ? model_stack(model, entry->key.stack) :
							    &alone;
	     level->frame; level = model_stack(model, level->caller)) {
		const struct breakdown_step *step = steps_of(breakdown, level->frame);

		do
			vector_push(&breakdown->calls, *step);
		while (!step++->is_last);
	}
}

/* Wherever the wanted function is in the stack, adds to the row of its callee or its caller. */
static void add_calls(struct breakdown *breakdown, const struct tally_entry *entry)
{
	const struct breakdown_step *calls = breakdown->calls.items;

	for (size_t i = 0; i < breakdown->calls.count; i++) {
		if (!calls[i].matches)
			continue;
		if (breakdown->view == VIEW_CALLEES)
			add_to_place(breakdown, entry,
				     i ? calls[i - 1].place : label_place(breakdown, "[self]"),
				     i <= 1);
		else
			add_to_place(breakdown, entry,
				     i + 1 < breakdown->calls.count ?
					     calls[i + 1].place :
					     label_place(breakdown, "[no caller]"),
				     i == 0);
	}
}

/* With a function, a tree starts at its outermost call, or from the leaves at its innermost. */
static void add_path(struct breakdown *breakdown, const struct tally_entry *entry)
{
	bool has_begun = !breakdown->function.pattern;
	uint32_t row = 0, depth = 0;

	/* Without a label, the outermost function of a cut stack would pass for a root. */
	if (entry->key.is_cut || !breakdown->calls.count) {
		string_id label = label_place(breakdown,
					      entry->key.is_cut ? "[truncated]" : UNKNOWN_NAME);

		vector_push(&breakdown->calls, (struct breakdown_step){ label });
	}
	for (size_t step = 0; step < breakdown->calls.count; step++) {
		size_t i = breakdown->view == VIEW_FROM_ROOT ? breakdown->calls.count - 1 - step :
							       step;

		has_begun |= breakdown->calls.items[i].matches;
		if (!has_begun)
			continue;
		row = find_row(breakdown, entry, breakdown->calls.items[i].place, row);
		add_to_row(breakdown, entry, row, i == 0);
		breakdown->rows.rows[row].depth = depth++;
	}
}

void breakdown_add(struct breakdown *breakdown, const struct tally_entry *entry)
{
	breakdown->walk++;
	if (breakdown->view == VIEW_ALL) {
		add_all(breakdown, entry);
		return;
	}

	bool was_exact = breakdown->function.is_exact;

	list_calls(breakdown, entry);
	if (breakdown->function.is_exact != was_exact) {
		forget_rows(breakdown);
		list_calls(breakdown, entry);
	}
	if (view_is_tree(breakdown->view))
		add_path(breakdown, entry);
	else
		add_calls(breakdown, entry);
}

struct ordering {
	const struct breakdown *breakdown;
	bool by_total;
};

static int in_order(const void *a, const void *b, void *context)
{
	const struct ordering *ordering = context;
	const struct breakdown *breakdown = ordering->breakdown;
	const struct breakdown_row *left = &breakdown->rows.rows[*(const uint32_t *)a];
	const struct breakdown_row *right = &breakdown->rows.rows[*(const uint32_t *)b];
	const struct breakdown_context *contexts = breakdown->contexts.rows;
	int self = compare(right->sums.self, left->sums.self);
	int total = compare(right->sums.total, left->sums.total);

	if (left->key.parent != right->key.parent)
		return compare(left->key.parent, right->key.parent);
	if (left->key.event != right->key.event)
		return compare(left->key.event, right->key.event);
	if (breakdown_slice(breakdown, left) != breakdown_slice(breakdown, right))
		return compare(breakdown_slice(breakdown, left), breakdown_slice(breakdown, right));
	if (self || total)
		return (ordering->by_total && total) || !self ? total : self;
	if (left->key.context != right->key.context)
		return bytes_compare(
			strings_get(&breakdown->values, contexts[left->key.context].values),
			strings_get(&breakdown->values, contexts[right->key.context].values));
	return bytes_compare(strings_get(&breakdown->values, left->key.place),
			     strings_get(&breakdown->values, right->key.place));
}

/* Puts the rows in depth-first order. Siblings keep the order that they have. */
static void order_as_tree(struct breakdown *breakdown)
{
	size_t count = breakdown->order.count, size = (count + 1) * sizeof(uint32_t);
	AUTO_FREE uint32_t *first_child = xcalloc(1, size);
	AUTO_FREE uint32_t *next_sibling = xcalloc(1, size);

	while (count--) {
		uint32_t row = breakdown->order.items[count];
		uint32_t parent = breakdown->rows.rows[row].key.parent;

		next_sibling[row] = first_child[parent];
		first_child[parent] = row;
	}
	breakdown->order.count = 0;
	for (uint32_t row = first_child[0]; row;) {
		vector_push(&breakdown->order, row);
		if (first_child[row]) {
			row = first_child[row];
			continue;
		}
		while (row && !next_sibling[row])
			row = breakdown->rows.rows[row].key.parent;
		row = next_sibling[row];
	}
}

static struct bytes whole_value(const struct breakdown *breakdown, const struct breakdown_row *row,
				const struct sort_key *wanted)
{
	const struct sort_keys *keys = breakdown->keys;
	bool of_frame = sort_key_is_of_frame(wanted);
	string_id values = of_frame ? row->key.place :
				      breakdown->contexts.rows[row->key.context].values;
	struct cursor cursor = cursor_over(strings_get(&breakdown->values, values), 0, false);

	for (const struct sort_key *key = keys->all.items; key < wanted; key++)
		if (sort_key_is_of_frame(key) == of_frame && !sort_key_is_time(keys, key))
			cursor_string(&cursor);
	return cursor_string(&cursor);
}

/* Where a line is not known, srcline holds a function's name, which may have slashes too. */
static bool is_path(const struct sort_key *key, struct bytes value)
{
	return key->is_shortened && value.size && !memmem(value.data, value.size, "+0x", 3);
}

void breakdown_sort(struct breakdown *breakdown, bool by_total)
{
	struct ordering ordering = { breakdown, by_total };

	for (uint32_t row = 1; row <= breakdown->rows.count; row++) {
		vector_push(&breakdown->order, row);
		vector_for_each(key, &breakdown->keys->all) {
			if (!key->is_shortened)
				continue;

			struct bytes value = whole_value(breakdown, &breakdown->rows.rows[row],
							 key);

			if (is_path(key, value))
				path_set_add(&breakdown->paths, value);
		}
	}
	if (breakdown->order.count)
		qsort_r(breakdown->order.items, breakdown->order.count, sizeof(uint32_t), in_order,
			&ordering);
	if (view_is_tree(breakdown->view))
		order_as_tree(breakdown);
}

struct bytes breakdown_value(const struct breakdown *breakdown, const struct breakdown_row *row,
			     const struct sort_key *key)
{
	struct bytes value = whole_value(breakdown, row, key);

	return is_path(key, value) ? path_set_shorten(&breakdown->paths, value) : value;
}
