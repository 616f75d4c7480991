/* Brings definitions into the model from tables with another numbering. */
#include "lib/model/import.h"

#define SLOT(importer, table, id) (*memo_at(&(importer)->table, (importer)->model->frame_epoch, id))
#define STACK_SLOT(importer, id) (*memo_at(&(importer)->stacks, (importer)->model->epoch, id))

void importer_deinit(struct importer *importer)
{
	memo_deinit(&importer->strings);
	memo_deinit(&importer->objects);
	memo_deinit(&importer->functions);
	memo_deinit(&importer->scopes);
	memo_deinit(&importer->locations);
	memo_deinit(&importer->frames);
	memo_deinit(&importer->stacks);
	vector_deinit(&importer->pending_scopes);
	vector_deinit(&importer->pending_stacks);
}

void importer_forget_stacks(struct importer *importer)
{
	memo_deinit(&importer->stacks);
	importer->newest_stack = 0;
}

static string_id import_string(struct importer *importer, string_id id)
{
	string_id *slot = &SLOT(importer, strings, id);

	if (id && !*slot)
		*slot = model_intern_string(importer->model,
					    strings_get(&importer->from->strings, id));
	return *slot;
}

object_id import_object(struct importer *importer, object_id id)
{
	object_id *slot = &SLOT(importer, objects, id);

	if (id && !*slot)
		*slot = model_intern_object(importer->model,
					    &importer->from->objects.items[id]->identity)
				->id;
	return *slot;
}

static function_id import_function(struct importer *importer, function_id id)
{
	function_id *slot = &SLOT(importer, functions, id);

	if (id && !*slot) {
		struct function function = importer->from->functions.rows[id];

		function.name = import_string(importer, function.name);
		*slot = model_intern_function(importer->model, function);
	}
	return *slot;
}

static scope_id import_scope(struct importer *importer, scope_id id)
{
	const struct scope *rows = importer->from->scopes.rows;

	for (; id && !SLOT(importer, scopes, id); id = rows[id].caller)
		vector_push(&importer->pending_scopes, id);

	scope_id imported = SLOT(importer, scopes, id);

	while (importer->pending_scopes.count) {
		id = vector_pop(&importer->pending_scopes);

		struct scope scope = rows[id];

		scope.caller = imported;
		scope.linkage = import_string(importer, rows[id].linkage);
		scope.name = import_string(importer, rows[id].name);
		scope.file = import_string(importer, rows[id].file);
		imported = model_intern_scope(importer->model, scope);
		SLOT(importer, scopes, id) = imported;
	}
	return imported;
}

static location_id import_location(struct importer *importer, location_id id)
{
	location_id *slot = &SLOT(importer, locations, id);

	if (!id || *slot)
		return *slot;

	struct location location = importer->from->locations.rows[id];

	location.key.object = import_object(importer, location.key.object);
	*slot = model_intern_location(importer->model, location.key);

	const struct names *known = &model_location(importer->model, *slot)->names;

	if (location.names.level > known->level || (location.names.function && !known->function)) {
		location.names.function = import_function(importer, location.names.function);
		location.names.scope = import_scope(importer, location.names.scope);
		model_location(importer->model, *slot)->names = location.names;
	}
	return *slot;
}

/*
 * While all rows of one of the model's tables come from here, they are distinct and need no
 * hashing. `newest` is the model's number for the last that came.
 */
static bool is_sole_source(const struct table *table, uint32_t newest)
{
	return !table->index.used && newest == table->count;
}

frame_id import_frame(struct importer *importer, frame_id id)
{
	if (likely(!id || SLOT(importer, frames, id)))
		return SLOT(importer, frames, id);

	struct model *model = importer->model;
	struct frame frame = importer->from->frames.rows[id];

	frame.location = import_location(importer, frame.location);

	frame_id newest = SLOT(importer, frames, importer->newest_frame);
	frame_id imported = is_sole_source(&model->tables.frames.table, newest) ?
				    table_append(&model->tables.frames, &frame) :
				    model_intern_frame(model, frame);

	importer->newest_frame = id;
	return SLOT(importer, frames, id) = imported;
}

stack_id import_new_stack(struct importer *importer, stack_id id)
{
	struct model *model = importer->model;
	const struct stack *rows = importer->from->stacks.rows;

	for (; id && !STACK_SLOT(importer, id); id = rows[id].caller)
		vector_push(&importer->pending_stacks, id);

	stack_id imported = STACK_SLOT(importer, id);
	bool appends = (model->unneeded & NEED_DISTINCT_STACKS) ||
		       is_sole_source(&model->tables.stacks.table,
				      STACK_SLOT(importer, importer->newest_stack));

	while (importer->pending_stacks.count) {
		id = vector_pop(&importer->pending_stacks);

		struct stack stack = { imported, import_frame(importer, rows[id].frame) };

		imported = appends ? table_append(&model->tables.stacks, &stack) :
				     model_intern_stack(model, stack.caller, stack.frame);
		STACK_SLOT(importer, id) = imported;
		importer->newest_stack = id;
	}
	return imported;
}
