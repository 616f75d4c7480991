/* Self and total weight by sort keys. */
#include "lib/report/breakdown.h"

void breakdown_deinit(struct breakdown *breakdown)
{
	table_deinit(&breakdown->rows);
	strings_deinit(&breakdown->values);
	memo_deinit(&breakdown->by_frame);
	vector_deinit(&breakdown->steps);
	memo_deinit(&breakdown->by_thread);
	buffer_deinit(&breakdown->text);
}

static string_id intern_text(struct breakdown *breakdown)
{
	string_id id = strings_intern(&breakdown->values, buffer_view(&breakdown->text));

	breakdown->text.size = 0;
	return id;
}

static string_id intern_context(struct breakdown *breakdown, const struct record *record)
{
	sort_keys_put_sample(breakdown->keys, record, &breakdown->text);
	return intern_text(breakdown);
}

uint32_t breakdown_context(struct breakdown *breakdown, const struct record *record)
{
	const struct thread *thread = record->thread;

	if (!thread || breakdown->keys->has_more_than_thread)
		return intern_context(breakdown, record);

	struct thread_context *known = memo_at(&breakdown->by_thread, breakdown->model->epoch,
					       thread->id);

	if (known->comm_stamp != thread->comm_stamp)
		*known = (struct thread_context){ thread->comm_stamp,
						  intern_context(breakdown, record) };
	return known->context;
}

static void add_step(struct breakdown *breakdown, const struct key_subject *place)
{
	const struct model *model = breakdown->model;

	sort_keys_put_place(breakdown->keys, model, place, &breakdown->text);
	vector_push(&breakdown->steps,
		    (struct breakdown_step){
			    .place = intern_text(breakdown),
			    .matches = breakdown->function &&
				       function_matches(breakdown->function,
							model_text(model, place->source.name)),
			    .is_last = !place->source.inlined });
}

/* Valid until the next call. */
static const struct breakdown_step *steps_of(struct breakdown *breakdown, frame_id frame)
{
	const struct model *model = breakdown->model;
	uint32_t *first = memo_at(&breakdown->by_frame, model->epoch, frame);

	if (likely(*first))
		return &breakdown->steps.items[*first - 1];
	if (epoch_has_changed(&breakdown->steps_epoch, model->epoch))
		breakdown->steps.count = 0;
	*first = (uint32_t)breakdown->steps.count + 1;

	const struct location *location = model_frame_location(model, frame);

	if (breakdown->view == VIEW_ALL) {
		/* The real function, at the innermost line. */
		struct key_subject place = { frame, location_innermost(model, location) };

		place.source.name = location_symbol(model, location);
		place.source.inlined = false;
		add_step(breakdown, &place);
	} else {
		location_for_each_source(source, model, location)
			add_step(breakdown, &(struct key_subject){ frame, source });
	}
	return &breakdown->steps.items[*first - 1];
}

static void add_to_row(struct breakdown *breakdown, const struct tally_entry *entry,
		       string_id place, bool is_self)
{
	struct breakdown_key key = { entry->key.event, entry->key.context, place };
	uint32_t row = table_intern(&breakdown->rows, &key);

	sums_add(&breakdown->rows.rows[row].sums, entry, breakdown->walk, is_self);
}

static void add_all(struct breakdown *breakdown, const struct tally_entry *entry)
{
	add_to_row(breakdown, entry, steps_of(breakdown, entry->key.ip)->place, true);
	if (!breakdown->keys->has_place)
		return;
	stack_for_each(id, breakdown->model, entry->key.stack)
		add_to_row(breakdown, entry,
			   steps_of(breakdown, model_stack(breakdown->model, id)->frame)->place,
			   false);
}

/* A place that is no function: its first value is the label, and the others are empty. */
static string_id label_place(struct breakdown *breakdown, const char *label)
{
	buffer_put_string(&breakdown->text, breakdown->keys->has_place ? label : "");
	vector_for_each(key, &breakdown->keys->all)
		if (key->put_place)
			buffer_put_byte(&breakdown->text, '\0');
	return intern_text(breakdown);
}

/* Each call, from the leaf up, goes to one side if the other is the function. */
static void add_calls(struct breakdown *breakdown, const struct tally_entry *entry)
{
	const struct model *model = breakdown->model;
	const struct stack alone = { 0, entry->key.ip };
	bool callers = breakdown->view == VIEW_CALLERS;
	struct breakdown_step callee = {};
	size_t depth = 0;

	for (const struct stack *level = entry->key.stack ? model_stack(model, entry->key.stack) :
							    &alone;
	     level->frame; level = model_stack(model, level->caller)) {
		const struct breakdown_step *caller = steps_of(breakdown, level->frame);

		do {
			if (callers && callee.matches)
				add_to_row(breakdown, entry, caller->place, depth == 1);
			else if (!callers && caller->matches)
				add_to_row(breakdown, entry,
					   depth ? callee.place : label_place(breakdown, "[self]"),
					   depth <= 1);
			callee = *caller++;
			depth++;
		} while (!callee.is_last);
	}
	if (callers && callee.matches)
		add_to_row(breakdown, entry, label_place(breakdown, "[no caller]"), depth == 1);
}

void breakdown_add(struct breakdown *breakdown, const struct tally_entry *entry)
{
	breakdown->walk++;
	if (breakdown->view == VIEW_ALL)
		add_all(breakdown, entry);
	else
		add_calls(breakdown, entry);
}

struct ordering {
	const struct strings *values;
	bool by_total;
};

static int in_order(const void *a, const void *b, void *context)
{
	const struct ordering *ordering = context;
	const struct breakdown_row *left = a, *right = b;
	int self = compare(right->sums.self, left->sums.self);
	int total = compare(right->sums.total, left->sums.total);

	if (left->key.event != right->key.event)
		return compare(left->key.event, right->key.event);
	if (self || total)
		return (ordering->by_total && total) || !self ? total : self;
	if (left->key.context != right->key.context)
		return bytes_compare(strings_get(ordering->values, left->key.context),
				     strings_get(ordering->values, right->key.context));
	return bytes_compare(strings_get(ordering->values, left->key.place),
			     strings_get(ordering->values, right->key.place));
}

void breakdown_sort(struct breakdown *breakdown, bool by_total)
{
	struct ordering ordering = { &breakdown->values, by_total };

	if (breakdown->rows.count)
		qsort_r(breakdown->rows.rows + 1, breakdown->rows.count,
			sizeof(struct breakdown_row), in_order, &ordering);
}
