/* Empties the model's tables, and carries over what is still in use. */
#include "lib/model/import.h"
#include "lib/model/stack.h"

static void keep_thread(struct thread *thread)
{
	if (thread)
		thread->kept = true;
}

void model_keep(struct model *model, struct record *record)
{
	if (record->machine)
		machine_host(record->machine)->kept = true;
	if (record->event)
		machine_host(record->event->machine)->kept = true;
	keep_thread(record->thread);
	for (const struct record_member *member = record_members(record->type); member->kind;
	     member++)
		if (member->kind == MEMBER_THREAD)
			keep_thread(record_member_at(record, member, struct thread *));
	vector_push(&model->kept, record);
}

static void carry_over(struct importer *importer, struct record *record)
{
	struct sample *sample = &record->sample;

	if (record->type == RECORD_MMAP && !record->mmap.object->mappings)
		record->mmap.object = model_intern_object(importer->model,
							  &record->mmap.object->identity);
	if (record->type != RECORD_SAMPLE)
		return;
	sample->ip = import_frame(importer, sample->ip);
	sample->target = import_frame(importer, sample->target);
	sample->stack = import_stack(importer, sample->stack);
	for (size_t i = 0; i < sample->branch_count; i++) {
		sample->branches[i].from = import_frame(importer, sample->branches[i].from);
		sample->branches[i].to = import_frame(importer, sample->branches[i].to);
	}
}

static bool is_garbage(const struct machine *machine)
{
	const struct machine *host = machine_host(machine);

	return host->state == MACHINE_ENDED && !host->holders && !host->kept;
}

/* Each needs its host to tell, so events go first, and guests before hosts. */
static void free_ended_machines(struct model *model)
{
	size_t count = 0;

	vector_for_each(event, &model->events) {
		if (is_garbage((*event)->machine))
			event_destroy(*event);
		else
			model->events.items[count++] = *event;
	}
	model->events.count = count;
	for (size_t i = model->machines.count; i--;)
		if (is_garbage(model->machines.items[i]))
			machine_destroy(TAKE(model->machines.items[i]));
	count = 0;
	vector_for_each(machine, &model->machines) {
		if (*machine) {
			(*machine)->kept = false;
			model->machines.items[count++] = *machine;
		}
	}
	model->machines.count = count;
}

/* So that the objects of their kernels are no longer mapped. */
static void empty_ended_kernels(struct model *model)
{
	if (!(model->unneeded & NEED_ENDED_MACHINES))
		return;
	vector_for_each(machine, &model->machines)
		if (machine_has_ended(*machine) && !machine_host(*machine)->kept)
			space_deinit(&(*machine)->kernel);
}

static void reset_stacks(struct model *model)
{
	typeof(model->tables.stacks) old = model->tables.stacks;
	struct stack_builder builder = {};

	model->tables.stacks.table = (struct table){};
	table_init(&model->tables.stacks);
	vector_for_each(record, &model->kept) {
		if ((*record)->type != RECORD_SAMPLE)
			continue;
		for (stack_id id = (*record)->sample.stack; id; id = old.rows[id].caller)
			stack_builder_add(&builder, old.rows[id].frame);
		(*record)->sample.stack = stack_builder_finish(&builder, model);
	}
	stack_builder_deinit(&builder);
	table_deinit(&old);
}

static void reset_all(struct model *model)
{
	struct tables old = model->tables;
	struct importer importer = { .model = model, .from = &old };

	threads_sweep(&model->threads);
	empty_ended_kernels(model);
	model->ended_machines = 0;
	model->frame_epoch++;
	memset(model->frame_cache, 0, FRAME_CACHE_SIZE * sizeof(*model->frame_cache));
	tables_init(&model->tables);
	strings_deinit(&model->object_keys);
	vector_for_each(object, &old.objects) {
		if (*object && (*object)->mappings) {
			model_number_object(model, &(*object)->identity);
			tables_add_object(&model->tables, *object);
		}
	}
	model->mapped_objects = model->tables.objects.count;

	vector_for_each(record, &model->kept)
		carry_over(&importer, *record);
	vector_for_each(object, &model->tables.objects)
		if (*object)
			machine_host((*object)->identity.machine)->kept = true;
	importer_deinit(&importer);

	vector_for_each(object, &old.objects)
		if (*object && (*object)->mappings)
			*object = NULL;
	tables_deinit(&old);
	if (model->unneeded & NEED_ENDED_MACHINES)
		free_ended_machines(model);
}

void model_reset(struct model *model)
{
	model->epoch++;
	if ((model->unneeded & NEED_DISTINCT_STACKS) && !model_is_full_beyond_stacks(model))
		reset_stacks(model);
	else
		reset_all(model);
	model->kept.count = 0;
}
