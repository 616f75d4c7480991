/* Numbers definitions, and sends each when it is first needed. */
#include "formats/stream/definer.h"

#define NUMBER(definer, table, id) (*memo_at(&(definer)->table.numbers, (definer)->epoch, id))

/* Machines and events outlive resets. */
#define LASTING_NUMBER(definer, table, id) (*memo_at(&(definer)->table.numbers, 0, id))

static void forget_tables(struct definer *definer)
{
	struct numbering *all[] = {
		&definer->threads, &definer->objects,	&definer->strings, &definer->functions,
		&definer->scopes,  &definer->locations, &definer->frames,  &definer->stacks,
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		memo_deinit(&all[i]->numbers);
		all[i]->count = 0;
	}
}

void definer_deinit(struct definer *definer)
{
	forget_tables(definer);
	memo_deinit(&definer->machines.numbers);
	memo_deinit(&definer->events.numbers);
	vector_deinit(&definer->pending_scopes);
	vector_deinit(&definer->pending_stacks);
}

void definer_reset(struct definer *definer)
{
	buffer_end_blob(definer->out, stream_begin(definer->out, STREAM_RESET));
	forget_tables(definer);
	definer->epoch = definer->model->epoch;
}

/* Writes a record that is numbers alone. */
static void put_numbers(struct buffer *out, enum stream_type type, const uint64_t *numbers,
			size_t count)
{
	size_t start = stream_begin(out, type);

	for (size_t i = 0; i < count; i++)
		buffer_put_varint(out, numbers[i]);
	buffer_end_blob(out, start);
}

uint32_t define_machine(struct definer *definer, const struct machine *machine)
{
	if (!machine)
		return 0;
	if (LASTING_NUMBER(definer, machines, machine->id))
		return LASTING_NUMBER(definer, machines, machine->id);

	struct buffer *out = definer->out;
	uint32_t host = define_machine(definer, machine->host);
	size_t start = stream_begin(out, STREAM_MACHINE);

	buffer_put_varint(out, host);
	buffer_put_zigzag(out, machine->pid);
	buffer_put_varint(out, machine->big_endian);
	buffer_put_blob(out, bytes_of_string(machine->arch_name));
	buffer_put_blob(out, bytes_of_string(machine->hostname));
	buffer_put_blob(out, bytes_of_string(machine->release));
	buffer_put_varint(out, machine->clock_id);
	buffer_put_varint(out, machine->wall_time);
	buffer_put_varint(out, machine->clock_time);
	buffer_end_blob(out, start);
	return LASTING_NUMBER(definer, machines, machine->id) = ++definer->machines.count;
}

static void put_event(struct buffer *out, const struct event *event, uint32_t machine)
{
	size_t start = stream_begin(out, STREAM_EVENT);

	buffer_put_varint(out, machine);
	buffer_put_blob(out, bytes_of_string(event->name));
	buffer_put_blob(out, event->attr_bytes);
	buffer_put_varint(out, event->ids.count);
	vector_for_each(id, &event->ids)
		buffer_put_varint(out, *id);
	buffer_put_blob(out, bytes_of_string(event->format));
	buffer_put_varint(out, event->fields.count);
	vector_for_each(field, &event->fields) {
		buffer_put_blob(out, bytes_of_string(field->name));
		buffer_put_varint(out, field->type);
		buffer_put_varint(out, field->place);
		buffer_put_varint(out, field->offset);
		buffer_put_varint(out, field->size);
		buffer_put_varint(out, field->item_size);
	}
	buffer_end_blob(out, start);
}

uint32_t define_event(struct definer *definer, const struct event *event)
{
	if (!event)
		return 0;

	uint32_t *number = &LASTING_NUMBER(definer, events, event->id);

	if (unlikely(!*number)) {
		put_event(definer->out, event, define_machine(definer, event->machine));
		*number = ++definer->events.count;
	}
	return *number;
}

uint32_t define_thread(struct definer *definer, const struct thread *thread)
{
	if (!thread)
		return 0;

	uint32_t *number = &NUMBER(definer, threads, thread->id);

	if (unlikely(!*number)) {
		uint64_t numbers[] = { define_machine(definer, thread->machine),
				       (uint32_t)thread->pid, (uint32_t)thread->tid };

		put_numbers(definer->out, STREAM_THREAD, numbers, ARRAY_SIZE(numbers));
		*number = ++definer->threads.count;
	}
	return *number;
}

uint32_t define_object(struct definer *definer, const struct object *object)
{
	if (!object)
		return 0;

	uint32_t *number = &NUMBER(definer, objects, object->id);

	if (*number)
		return *number;

	const struct object_identity *identity = &object->identity;
	struct buffer *out = definer->out;
	uint32_t machine = define_machine(definer, identity->machine);
	size_t start = stream_begin(out, STREAM_OBJECT);

	buffer_put_varint(out, machine);
	buffer_put_varint(out, identity->kind);
	buffer_put_blob(out, identity->path);
	buffer_put_blob(out, build_id_view(&identity->build_id));
	buffer_put_varint(out, identity->major);
	buffer_put_varint(out, identity->minor);
	buffer_put_varint(out, identity->inode);
	buffer_put_varint(out, identity->inode_generation);
	buffer_put_varint(out, identity->base);
	buffer_put_varint(out, (uint32_t)identity->pid);
	buffer_end_blob(out, start);
	return *number = ++definer->objects.count;
}

static uint32_t define_string(struct definer *definer, string_id id)
{
	uint32_t *number = &NUMBER(definer, strings, id);

	if (id && !*number) {
		buffer_put_byte(definer->out, STREAM_STRING << 1);
		buffer_put_blob(definer->out, model_string(definer->model, id));
		*number = ++definer->strings.count;
	}
	return *number;
}

static uint32_t define_function(struct definer *definer, function_id id)
{
	uint32_t *number = &NUMBER(definer, functions, id);

	if (id && !*number) {
		const struct function *function = model_function(definer->model, id);
		uint64_t numbers[] = { define_string(definer, function->name), function->start,
				       function->size, function->binding };

		put_numbers(definer->out, STREAM_FUNCTION, numbers, ARRAY_SIZE(numbers));
		*number = ++definer->functions.count;
	}
	return *number;
}

static uint32_t define_scope(struct definer *definer, scope_id id)
{
	for (; id && !NUMBER(definer, scopes, id); id = model_scope(definer->model, id)->caller)
		vector_push(&definer->pending_scopes, id);

	uint32_t number = NUMBER(definer, scopes, id);

	while (definer->pending_scopes.count) {
		id = vector_pop(&definer->pending_scopes);

		const struct scope *scope = model_scope(definer->model, id);
		uint32_t name = define_string(definer, scope->name);
		uint64_t numbers[] = { number, name, define_string(definer, scope->file),
				       scope->line };

		put_numbers(definer->out, STREAM_SCOPE, numbers, ARRAY_SIZE(numbers));
		number = NUMBER(definer, scopes, id) = ++definer->scopes.count;
	}
	return number;
}

static uint32_t define_location(struct definer *definer, location_id id)
{
	uint32_t *number = &NUMBER(definer, locations, id);

	if (*number)
		return *number;

	const struct location *location = model_location(definer->model, id);
	const struct names *names = &location->names;
	struct buffer *out = definer->out;
	uint32_t object = define_object(definer,
					model_object(definer->model, location->key.object));
	uint32_t function = define_function(definer, names->function);
	uint32_t scope = define_scope(definer, names->scope);
	size_t start = stream_begin(out, STREAM_LOCATION);

	buffer_put_varint(out, object);
	buffer_put_varint(out, location->key.generation);
	buffer_put_varint(out, location->key.offset);
	buffer_put_byte(out, names->level | (names->has_vaddr ? LOCATION_HAS_VADDR : 0));
	if (names->level) {
		buffer_put_varint(out, function);
		buffer_put_varint(out, scope);
	}
	if (names->has_vaddr)
		buffer_put_zigzag(out, (int64_t)(names->vaddr - location->key.offset));
	buffer_end_blob(out, start);
	return *number = ++definer->locations.count;
}

static void put_frame(struct definer *definer, const struct frame *frame)
{
	uint64_t numbers[] = {
		define_location(definer, frame->location),
		frame->address,
		frame->mode | (frame->is_return ? FRAME_IS_RETURN : 0U) |
			(unsigned int)frame->origin << FRAME_ORIGIN_SHIFT,
	};

	put_numbers(definer->out, STREAM_FRAME, numbers, ARRAY_SIZE(numbers));
}

uint32_t define_frame(struct definer *definer, frame_id id)
{
	uint32_t *number = &NUMBER(definer, frames, id);

	if (unlikely(id && !*number)) {
		put_frame(definer, model_frame(definer->model, id));
		*number = ++definer->frames.count;
	}
	return *number;
}

uint32_t define_stack(struct definer *definer, stack_id id)
{
	const struct model *model = definer->model;

	for (; id && !NUMBER(definer, stacks, id); id = model_stack(model, id)->caller) {
		vector_push(&definer->pending_stacks, id);
		define_frame(definer, model_stack(model, id)->frame);
	}
	if (!definer->pending_stacks.count)
		return NUMBER(definer, stacks, id);

	/* One record defines the whole run of new levels. */
	size_t start = stream_begin(definer->out, STREAM_STACK);

	buffer_put_varint(definer->out, NUMBER(definer, stacks, id));
	while (definer->pending_stacks.count) {
		id = vector_pop(&definer->pending_stacks);
		buffer_put_varint(definer->out,
				  NUMBER(definer, frames, model_stack(model, id)->frame));
		NUMBER(definer, stacks, id) = ++definer->stacks.count;
	}
	buffer_end_blob(definer->out, start);
	return definer->stacks.count;
}
