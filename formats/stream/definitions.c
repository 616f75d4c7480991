/* Keeps a stream's definitions. */
#include "formats/stream/definitions.h"

#include <inttypes.h>

void definitions_init(struct definitions *definitions, struct model *model)
{
	*definitions = (struct definitions){
		.model = model,
		.importer = { .model = model, .from = &definitions->tables },
	};
	tables_init(&definitions->tables);
}

void definitions_deinit(struct definitions *definitions)
{
	definitions_close_machines(definitions, true);
	vector_for_each(number, &definitions->held_machines)
		machine_host(definitions->machines.items[*number - 1])->holders--;
	importer_deinit(&definitions->importer);
	tables_deinit(&definitions->tables);
	vector_deinit(&definitions->held_machines);
	vector_deinit(&definitions->held_events);
	vector_deinit(&definitions->machines);
	vector_deinit(&definitions->events);
	vector_deinit(&definitions->threads);
}

void definitions_close_machines(struct definitions *definitions, bool with_series)
{
	for (size_t i = with_series ? 0 : definitions->first_open; i < definitions->machines.count;
	     i++) {
		struct machine *machine = definitions->machines.items[i];

		if (machine && (with_series || !machine->is_series))
			model_close_machine(definitions->model, machine);
	}
	definitions->first_open = definitions->machines.count;
}

/* Lets the model free the machines whose end the stream has told of, with their events. */
static void release_ended(struct definitions *definitions)
{
	size_t count = 0;

	vector_for_each(number, &definitions->held_events) {
		struct stream_event *known = &definitions->events.items[*number - 1];

		if (machine_host(known->event->machine)->end_was_read)
			known->event = NULL;
		else
			definitions->held_events.items[count++] = *number;
	}
	definitions->held_events.count = count;
	count = 0;
	vector_for_each(number, &definitions->held_machines) {
		struct machine **machine = &definitions->machines.items[*number - 1];

		if (machine_host(*machine)->end_was_read) {
			machine_host(*machine)->holders--;
			*machine = NULL;
		} else {
			definitions->held_machines.items[count++] = *number;
		}
	}
	definitions->held_machines.count = count;
}

void definitions_reset(struct definitions *definitions)
{
	release_ended(definitions);
	importer_deinit(&definitions->importer);
	tables_deinit(&definitions->tables);
	tables_init(&definitions->tables);
	definitions->threads.count = 0;
	definitions->path_size = 0;
}

void definitions_reset_stacks(struct definitions *definitions)
{
	importer_forget_stacks(&definitions->importer);
	definitions->tables.stacks.count = 0;
}

struct machine *definitions_machine(struct definitions *definitions, struct cursor *cursor)
{
	uint32_t number = cursor_number(cursor, definitions->machines.count);

	if (number && !definitions->machines.items[number - 1])
		cursor_fail(cursor);
	return number ? definitions->machines.items[number - 1] : NULL;
}

struct thread *definitions_thread(struct definitions *definitions, struct cursor *cursor)
{
	uint32_t number = cursor_number(cursor, definitions->threads.count);

	if (!number)
		return NULL;

	struct stream_thread *known = &definitions->threads.items[number - 1];

	if (epoch_has_changed(&known->epoch, definitions->model->epoch))
		known->thread = model_intern_thread(definitions->model, known->machine, known->pid,
						    known->tid);
	return known->thread;
}

struct object *definitions_object(struct definitions *definitions, struct cursor *cursor)
{
	uint32_t number = cursor_number(cursor, definitions->tables.objects.count - 1);

	return model_object(definitions->model, import_object(&definitions->importer, number));
}

static struct machine *required_machine(struct definitions *definitions, struct cursor *body)
{
	struct machine *machine = definitions_machine(definitions, body);

	if (!machine)
		cursor_fail(body);
	return machine;
}

static uint32_t required_number(struct cursor *body, size_t last)
{
	uint32_t number = cursor_number(body, last);

	if (!number)
		cursor_fail(body);
	return number;
}

static char *optional_text(struct cursor *body)
{
	struct bytes text = cursor_blob(body);

	return text.size ? bytes_to_string(text) : NULL;
}

/*
 * Finds the next tagged field of one type at the end of a definition. It stops before one that must
 * be understood, which definitions_add() then refuses.
 */
static bool next_extra(struct cursor *body, enum stream_extra wanted, struct cursor *field)
{
	while (unlikely(cursor_left(body)) && !(*body->at & STREAM_MUST_UNDERSTAND)) {
		uint64_t tag = cursor_varint(body);

		*field = cursor_over(cursor_blob(body), body->offset, false);
		if (!body->failed && wanted && tag >> 1 == wanted)
			return true;
	}
	return false;
}

/* Each of these reads one definition, and says whether its table is still within its limit. */

static bool add_machine(struct definitions *definitions, struct cursor *body)
{
	struct machine *machine = model_add_machine(definitions->model);

	machine->host = definitions_machine(definitions, body);
	if (machine->host && machine->host->host) {
		machine->host = NULL;
		cursor_fail(body);
	}
	machine->pid = (int32_t)cursor_zigzag(body);
	machine->big_endian = cursor_varint(body) & 1;
	machine_set_arch(machine, cursor_blob(body));
	machine->hostname = optional_text(body);
	machine->release = optional_text(body);
	machine->clock_id = (uint32_t)cursor_varint(body);
	machine->wall_time = cursor_varint(body);
	machine->clock_time = cursor_varint(body);
	for (struct cursor field; next_extra(body, EXTRA_LABEL, &field);) {
		struct bytes key = cursor_blob(&field), value = cursor_blob(&field);

		if (field.failed || !labels_set(&machine->labels, key, value))
			cursor_fail(body);
	}
	machine_host(machine)->holders++;
	vector_push(&definitions->machines, machine);
	vector_push(&definitions->held_machines, (uint32_t)definitions->machines.count);
	return definitions->machines.count <= STREAM_ROWS_MAX;
}

static void add_field(struct event *event, struct cursor *body)
{
	struct bytes name = cursor_blob(body);
	struct event_field field = { .type = cursor_number(body, UINT8_MAX) };

	field.place = cursor_number(body, UINT8_MAX);
	field.offset = cursor_number(body, UINT32_MAX);
	field.size = cursor_number(body, UINT32_MAX);
	field.item_size = cursor_number(body, 8);
	event_add_field(event, name, field);
}

static bool add_event(struct definitions *definitions, struct cursor *body)
{
	struct machine *machine = required_machine(definitions, body);

	if (!machine)
		return true;

	struct event *event = model_add_event(definitions->model, machine);

	event_set_name(event, cursor_blob(body));
	event_set_attr(event, cursor_blob(body));
	for (uint64_t left = cursor_varint(body); left && !body->failed; left--)
		vector_push(&event->ids, cursor_varint(body));
	event->format = optional_text(body);
	for (uint64_t left = cursor_varint(body); left && !body->failed; left--)
		add_field(event, body);
	vector_push(&definitions->events, (struct stream_event){ .event = event });
	vector_push(&definitions->held_events, (uint32_t)definitions->events.count);
	return definitions->events.count <= STREAM_ROWS_MAX;
}

static bool add_thread(struct definitions *definitions, struct cursor *body)
{
	struct stream_thread thread = { .machine = required_machine(definitions, body) };

	thread.pid = (int32_t)cursor_number(body, UINT32_MAX);
	thread.tid = (int32_t)cursor_number(body, UINT32_MAX);
	vector_push(&definitions->threads, thread);
	return definitions->threads.count <= STREAM_ROWS_MAX;
}

static bool add_object(struct definitions *definitions, struct cursor *body)
{
	struct object_identity identity = { .machine = required_machine(definitions, body) };

	identity.kind = cursor_number(body, UINT8_MAX);
	identity.path = cursor_blob(body);
	identity.build_id = build_id_from(cursor_blob(body));
	identity.major = cursor_number(body, UINT32_MAX);
	identity.minor = cursor_number(body, UINT32_MAX);
	identity.inode = cursor_varint(body);
	identity.inode_generation = cursor_varint(body);
	identity.base = cursor_varint(body);
	identity.pid = (int32_t)cursor_number(body, UINT32_MAX);
	definitions->path_size += identity.path.size;
	return tables_add_object(&definitions->tables, object_create(&identity)) <=
		       STREAM_ROWS_MAX &&
	       definitions->path_size <= STREAM_TEXT_SIZE_MAX;
}

static bool add_string(struct definitions *definitions, struct cursor *body)
{
	struct strings *strings = &definitions->tables.strings;

	return strings_append(strings, cursor_rest(body)) <= STREAM_ROWS_MAX &&
	       strings->size <= STREAM_TEXT_SIZE_MAX;
}

static bool add_function(struct definitions *definitions, struct cursor *body)
{
	struct tables *tables = &definitions->tables;
	struct function function = { .name = cursor_number(body, strings_count(&tables->strings)) };

	function.start = cursor_varint(body);
	function.size = cursor_varint(body);
	function.binding = (uint16_t)cursor_number(body, UINT8_MAX);
	for (struct cursor field; next_extra(body, EXTRA_LANGUAGE, &field);)
		function.language = (uint16_t)cursor_number(&field, UINT8_MAX);
	return table_append(&tables->functions, &function) <= STREAM_ROWS_MAX;
}

static bool add_scope(struct definitions *definitions, struct cursor *body)
{
	struct tables *tables = &definitions->tables;
	struct scope scope = { .caller = cursor_number(body, tables->scopes.count) };

	scope.name = cursor_number(body, strings_count(&tables->strings));
	scope.file = cursor_number(body, strings_count(&tables->strings));
	scope.line = cursor_number(body, UINT32_MAX);
	for (struct cursor field; next_extra(body, EXTRA_SOURCE, &field);) {
		scope.first_line = cursor_number(&field, UINT32_MAX);
		scope.discriminator = cursor_number(&field, UINT32_MAX);
		scope.linkage = cursor_number(&field, strings_count(&tables->strings));
		if (field.failed)
			cursor_fail(body);
	}
	return table_append(&tables->scopes, &scope) <= STREAM_ROWS_MAX;
}

static bool add_location(struct definitions *definitions, struct cursor *body)
{
	struct tables *tables = &definitions->tables;
	struct location location = { .key.object = cursor_number(body, tables->objects.count - 1) };

	location.key.generation = cursor_number(body, UINT32_MAX);
	location.key.offset = cursor_varint(body);

	uint8_t flags = (uint8_t)cursor_number(body, LOCATION_LEVEL_MASK | LOCATION_HAS_VADDR);

	location.names.level = flags & LOCATION_LEVEL_MASK;
	location.names.has_vaddr = flags & LOCATION_HAS_VADDR;
	if (location.names.level) {
		location.names.function = cursor_number(body, tables->functions.count);
		location.names.scope = cursor_number(body, tables->scopes.count);
	}
	if (location.names.has_vaddr)
		location.names.vaddr = location.key.offset + (uint64_t)cursor_zigzag(body);
	return table_append(&tables->locations, &location) <= STREAM_ROWS_MAX;
}

static bool add_frame(struct definitions *definitions, struct cursor *body)
{
	struct tables *tables = &definitions->tables;
	struct frame frame = { .location = required_number(body, tables->locations.count) };

	frame.address = cursor_varint(body);

	uint32_t flags = cursor_number(body, BIT(FRAME_ORIGIN_SHIFT + 8) - 1);

	frame.mode = flags & FRAME_MODE_MASK;
	frame.is_return = flags & FRAME_IS_RETURN;
	frame.origin = (uint8_t)(flags >> FRAME_ORIGIN_SHIFT);
	return table_append(&tables->frames, &frame) <= STREAM_ROWS_MAX;
}

static bool add_stacks(struct definitions *definitions, struct cursor *body)
{
	struct tables *tables = &definitions->tables;
	struct stack stack = { .caller = cursor_number(body, tables->stacks.count) };

	while (cursor_left(body) && stack.caller <= STREAM_ROWS_MAX) {
		stack.frame = required_number(body, tables->frames.count);
		stack.caller = table_append(&tables->stacks, &stack);
	}
	return stack.caller <= STREAM_ROWS_MAX;
}

static const struct {
	const char *name;
	bool (*add)(struct definitions *definitions, struct cursor *body);
} kinds[STREAM_SAMPLE] = {
	[STREAM_MACHINE] = { "machine definition", add_machine },
	[STREAM_EVENT] = { "event definition", add_event },
	[STREAM_THREAD] = { "thread definition", add_thread },
	[STREAM_OBJECT] = { "object definition", add_object },
	[STREAM_STRING] = { "string definition", add_string },
	[STREAM_FUNCTION] = { "function definition", add_function },
	[STREAM_SCOPE] = { "scope definition", add_scope },
	[STREAM_LOCATION] = { "location definition", add_location },
	[STREAM_FRAME] = { "frame definition", add_frame },
	[STREAM_STACK] = { "stack definition", add_stacks },
};

struct error *stream_refuse(const struct cursor *body, const char *what, uint64_t type)
{
	return error_new("offset %" PRIu64 ": %s of type %" PRIu64
			 " needs a later release of tracepipe",
			 body->offset, what, type);
}

struct error *definitions_add(struct definitions *definitions, enum stream_type type,
			      struct cursor *body)
{
	if (!kinds[type].add)
		return type ? stream_refuse(body, "a definition", type) :
			      error_damaged(body->offset, "record type 0 does not exist");
	if (!kinds[type].add(definitions, body))
		return error_damaged(body->offset, "a %s goes past the limit of its table",
				     kinds[type].name);
	next_extra(body, 0, &(struct cursor){});
	if (cursor_left(body) && !body->failed)
		return stream_refuse(body, "a definition's field", cursor_varint(body) >> 1);
	return cursor_check(body, kinds[type].name);
}
