/* Numbers definitions, and sends each when it is first needed. */
#include "formats/stream/numbering.h"

/* These memos need no epoch, since numbering_reset() empties them itself. */
#define NUMBER(numbering, table, id) (*memo_at(&(numbering)->table.numbers, 0, id))

static void forget_table(struct sent_table *table)
{
	memo_deinit(&table->numbers);
	table->count = 0;
}

/* Machines and events outlive resets. */
static void forget_tables(struct numbering *numbering)
{
	struct sent_table *all[] = {
		&numbering->threads,   &numbering->objects, &numbering->strings,
		&numbering->functions, &numbering->scopes,  &numbering->locations,
		&numbering->frames,    &numbering->stacks,
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		forget_table(all[i]);
}

void numbering_deinit(struct numbering *numbering)
{
	forget_tables(numbering);
	memo_deinit(&numbering->machines.numbers);
	memo_deinit(&numbering->events.numbers);
	memo_deinit(&numbering->ended);
	vector_deinit(&numbering->pending_scopes);
	vector_deinit(&numbering->pending_stacks);
}

void numbering_reset(struct numbering *numbering)
{
	if (!epoch_has_changed(&numbering->frame_epoch, numbering->model->frame_epoch)) {
		buffer_end_blob(numbering->out, stream_begin(numbering->out, STREAM_RESET_STACKS));
		forget_table(&numbering->stacks);
		return;
	}
	buffer_end_blob(numbering->out, stream_begin(numbering->out, STREAM_RESET));
	forget_tables(numbering);
	numbering->text_size = 0;
	/* The reader forgets these now, so any later use has to define them anew. */
	vector_for_each(machine, &numbering->model->machines)
		if (*memo_at(&numbering->ended, 0, machine_host(*machine)->id))
			NUMBER(numbering, machines, (*machine)->id) = 0;
	vector_for_each(event, &numbering->model->events)
		if (*memo_at(&numbering->ended, 0, machine_host((*event)->machine)->id))
			NUMBER(numbering, events, (*event)->id) = 0;
}

static uint32_t next_number(struct numbering *numbering, struct sent_table *table)
{
	numbering->is_past_limit |= table->count == STREAM_ROWS_MAX;
	return ++table->count;
}

static void put_text(struct numbering *numbering, struct bytes text)
{
	numbering->text_size += text.size;
	numbering->is_past_limit |= numbering->text_size > STREAM_TEXT_SIZE_MAX;
	buffer_put_blob(numbering->out, text);
}

/* Starts a definition with numbers. Pass the result to buffer_end_blob() after the rest. */
static size_t begin_numbers(struct buffer *out, unsigned int type, const uint64_t *numbers,
			    size_t count)
{
	size_t start = stream_begin(out, type);

	for (size_t i = 0; i < count; i++)
		buffer_put_varint(out, numbers[i]);
	return start;
}

/* Writes a definition, or a tagged field of one, that is numbers alone. */
static void put_numbers(struct buffer *out, unsigned int type, const uint64_t *numbers,
			size_t count)
{
	buffer_end_blob(out, begin_numbers(out, type, numbers, count));
}

uint32_t define_machine(struct numbering *numbering, const struct machine *machine)
{
	if (!machine)
		return 0;
	if (NUMBER(numbering, machines, machine->id))
		return NUMBER(numbering, machines, machine->id);

	struct buffer *out = numbering->out;
	uint32_t host = define_machine(numbering, machine->host);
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
	vector_for_each(label, &machine->labels) {
		size_t field = stream_begin(out, EXTRA_LABEL);

		buffer_put_blob(out, bytes_of_string(label->key));
		buffer_put_blob(out, bytes_of_string(label->value));
		buffer_end_blob(out, field);
	}
	buffer_end_blob(out, start);
	return NUMBER(numbering, machines, machine->id) = next_number(numbering,
								      &numbering->machines);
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

uint32_t define_event(struct numbering *numbering, const struct event *event)
{
	if (!event)
		return 0;

	uint32_t *number = &NUMBER(numbering, events, event->id);

	if (unlikely(!*number)) {
		put_event(numbering->out, event, define_machine(numbering, event->machine));
		*number = next_number(numbering, &numbering->events);
	}
	return *number;
}

uint32_t define_thread(struct numbering *numbering, const struct thread *thread)
{
	if (!thread)
		return 0;

	uint32_t *number = &NUMBER(numbering, threads, thread->id);

	if (unlikely(!*number)) {
		uint64_t numbers[] = { define_machine(numbering, thread->machine),
				       (uint32_t)thread->pid, (uint32_t)thread->tid };

		put_numbers(numbering->out, STREAM_THREAD, numbers, ARRAY_SIZE(numbers));
		*number = next_number(numbering, &numbering->threads);
	}
	return *number;
}

uint32_t define_object(struct numbering *numbering, const struct object *object)
{
	if (!object)
		return 0;

	uint32_t *number = &NUMBER(numbering, objects, object->id);

	if (*number)
		return *number;

	const struct object_identity *identity = &object->identity;
	struct buffer *out = numbering->out;
	uint32_t machine = define_machine(numbering, identity->machine);
	size_t start = stream_begin(out, STREAM_OBJECT);

	buffer_put_varint(out, machine);
	buffer_put_varint(out, identity->kind);
	put_text(numbering, identity->path);
	buffer_put_blob(out, build_id_view(&identity->build_id));
	buffer_put_varint(out, identity->major);
	buffer_put_varint(out, identity->minor);
	buffer_put_varint(out, identity->inode);
	buffer_put_varint(out, identity->inode_generation);
	buffer_put_varint(out, identity->base);
	buffer_put_varint(out, (uint32_t)identity->pid);
	buffer_end_blob(out, start);
	return *number = next_number(numbering, &numbering->objects);
}

static uint32_t define_string(struct numbering *numbering, string_id id)
{
	uint32_t *number = &NUMBER(numbering, strings, id);

	if (id && !*number) {
		buffer_put_byte(numbering->out, STREAM_STRING << 1);
		put_text(numbering, model_string(numbering->model, id));
		*number = next_number(numbering, &numbering->strings);
	}
	return *number;
}

static uint32_t define_function(struct numbering *numbering, function_id id)
{
	uint32_t *number = &NUMBER(numbering, functions, id);

	if (id && !*number) {
		const struct function *function = model_function(numbering->model, id);
		uint64_t numbers[] = { define_string(numbering, function->name), function->start,
				       function->size, function->binding };
		size_t start = begin_numbers(numbering->out, STREAM_FUNCTION, numbers,
					     ARRAY_SIZE(numbers));

		if (function->language)
			put_numbers(numbering->out, EXTRA_LANGUAGE,
				    &(uint64_t){ function->language }, 1);
		buffer_end_blob(numbering->out, start);
		*number = next_number(numbering, &numbering->functions);
	}
	return *number;
}

static uint32_t define_scope(struct numbering *numbering, scope_id id)
{
	for (; id && !NUMBER(numbering, scopes, id); id = model_scope(numbering->model, id)->caller)
		vector_push(&numbering->pending_scopes, id);

	uint32_t number = NUMBER(numbering, scopes, id);

	while (numbering->pending_scopes.count) {
		id = vector_pop(&numbering->pending_scopes);

		const struct scope *scope = model_scope(numbering->model, id);
		uint32_t name = define_string(numbering, scope->name);
		uint64_t numbers[] = { number, name, define_string(numbering, scope->file),
				       scope->line };
		uint64_t source[] = { scope->first_line, scope->discriminator,
				      define_string(numbering, scope->linkage) };
		size_t start = begin_numbers(numbering->out, STREAM_SCOPE, numbers,
					     ARRAY_SIZE(numbers));

		if (scope->first_line || scope->discriminator || scope->linkage)
			put_numbers(numbering->out, EXTRA_SOURCE, source, ARRAY_SIZE(source));
		buffer_end_blob(numbering->out, start);
		number = NUMBER(numbering, scopes, id) = next_number(numbering, &numbering->scopes);
	}
	return number;
}

static uint32_t define_location(struct numbering *numbering, location_id id)
{
	uint32_t *number = &NUMBER(numbering, locations, id);

	if (*number)
		return *number;

	const struct location *location = model_location(numbering->model, id);
	const struct names *names = &location->names;
	struct buffer *out = numbering->out;
	uint32_t object = define_object(numbering,
					model_object(numbering->model, location->key.object));
	uint32_t function = define_function(numbering, names->function);
	uint32_t scope = define_scope(numbering, names->scope);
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
	return *number = next_number(numbering, &numbering->locations);
}

static void put_frame(struct numbering *numbering, const struct frame *frame)
{
	uint64_t numbers[] = {
		define_location(numbering, frame->location),
		frame->address,
		frame->mode | (frame->is_return ? FRAME_IS_RETURN : 0U) |
			(unsigned int)frame->origin << FRAME_ORIGIN_SHIFT,
	};

	put_numbers(numbering->out, STREAM_FRAME, numbers, ARRAY_SIZE(numbers));
}

uint32_t define_frame(struct numbering *numbering, frame_id id)
{
	uint32_t *number = &NUMBER(numbering, frames, id);

	if (unlikely(id && !*number)) {
		put_frame(numbering, model_frame(numbering->model, id));
		*number = next_number(numbering, &numbering->frames);
	}
	return *number;
}

uint32_t define_stack(struct numbering *numbering, stack_id id)
{
	const struct model *model = numbering->model;

	for (; id && !NUMBER(numbering, stacks, id); id = model_stack(model, id)->caller) {
		vector_push(&numbering->pending_stacks, id);
		define_frame(numbering, model_stack(model, id)->frame);
	}
	if (!numbering->pending_stacks.count)
		return NUMBER(numbering, stacks, id);

	/* One record defines the whole run of new levels. */
	size_t start = stream_begin(numbering->out, STREAM_STACK);

	buffer_put_varint(numbering->out, NUMBER(numbering, stacks, id));
	while (numbering->pending_stacks.count) {
		id = vector_pop(&numbering->pending_stacks);
		buffer_put_varint(numbering->out,
				  NUMBER(numbering, frames, model_stack(model, id)->frame));
		NUMBER(numbering, stacks, id) = next_number(numbering, &numbering->stacks);
	}
	buffer_end_blob(numbering->out, start);
	return numbering->stacks.count;
}
