/* Keeps a stream's definitions. */
#include "formats/stream/definitions.h"

#define MACHINES_MAX 65536
#define EVENTS_MAX 65536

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
	importer_deinit(&definitions->importer);
	tables_deinit(&definitions->tables);
	vector_deinit(&definitions->machines);
	vector_deinit(&definitions->events);
	vector_deinit(&definitions->threads);
}

void definitions_reset(struct definitions *definitions)
{
	importer_deinit(&definitions->importer);
	tables_deinit(&definitions->tables);
	tables_init(&definitions->tables);
	definitions->threads.count = 0;
	definitions->path_size = 0;
}

struct machine *definitions_machine(struct definitions *definitions, struct cursor *cursor)
{
	uint32_t number = cursor_number(cursor, definitions->machines.count);

	return number ? definitions->machines.items[number - 1] : NULL;
}

struct thread *definitions_thread(struct definitions *definitions, struct cursor *cursor)
{
	uint32_t number = cursor_number(cursor, definitions->threads.count);

	if (!number)
		return NULL;

	struct stream_thread *known = &definitions->threads.items[number - 1];

	if (unlikely(known->epoch != definitions->model->epoch)) {
		known->thread = model_intern_thread(definitions->model, known->machine, known->pid,
						    known->tid);
		known->epoch = definitions->model->epoch;
	}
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

/* Each of these reads one definition, and says whether its table is still within its limit. */

static bool add_machine(struct definitions *definitions, struct cursor *body)
{
	struct machine *machine = model_add_machine(definitions->model);

	machine->host = definitions_machine(definitions, body);
	if (machine->host && machine->host->host)
		cursor_fail(body);
	machine->pid = (int32_t)cursor_zigzag(body);
	machine->big_endian = cursor_varint(body) & 1;
	machine_set_arch(machine, cursor_blob(body));
	machine->hostname = optional_text(body);
	machine->release = optional_text(body);
	machine->clock_id = (uint32_t)cursor_varint(body);
	machine->wall_time = cursor_varint(body);
	machine->clock_time = cursor_varint(body);
	vector_push(&definitions->machines, machine);
	return definitions->machines.count <= MACHINES_MAX;
}

static void add_field(struct event *event, struct cursor *body)
{
	struct bytes name = cursor_blob(body);
	uint64_t type = cursor_varint(body);
	struct event_field field = { .type = min(type, FIELD_BYTES) };

	field.place = cursor_number(body, FIELD_IN_ADDED);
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
	return definitions->events.count <= EVENTS_MAX;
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
	uint64_t kind = cursor_varint(body);

	identity.kind = min(kind, OBJECT_OTHER);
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
	function.binding = cursor_number(body, UINT8_MAX);
	return table_append(&tables->functions, &function) <= STREAM_ROWS_MAX;
}

static bool add_scope(struct definitions *definitions, struct cursor *body)
{
	struct tables *tables = &definitions->tables;
	struct scope scope = { .caller = cursor_number(body, tables->scopes.count) };

	scope.name = cursor_number(body, strings_count(&tables->strings));
	scope.file = cursor_number(body, strings_count(&tables->strings));
	scope.line = cursor_number(body, UINT32_MAX);
	return table_append(&tables->scopes, &scope) <= STREAM_ROWS_MAX;
}

static bool add_location(struct definitions *definitions, struct cursor *body)
{
	struct tables *tables = &definitions->tables;
	struct location location = { .key.object = cursor_number(body, tables->objects.count - 1) };

	location.key.generation = cursor_number(body, UINT32_MAX);
	location.key.offset = cursor_varint(body);

	uint8_t flags = cursor_u8(body);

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

	uint64_t flags = cursor_varint(body);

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

struct error *definitions_add(struct definitions *definitions, enum stream_type type,
			      struct cursor *body)
{
	if (!kinds[type].add)
		return error_damaged(body->offset, "record type %d does not exist", type);
	if (!kinds[type].add(definitions, body))
		return error_damaged(body->offset, "a %s goes past the limit of its table",
				     kinds[type].name);
	return cursor_check(body, kinds[type].name);
}
