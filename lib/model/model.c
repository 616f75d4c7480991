/* The model's life, and adding to it. */
#include "lib/model/model.h"

#define TABLE_CAP (1U << 21)

void model_init(struct model *model)
{
	*model = (struct model){
		.epoch = 1,
		.frame_epoch = 1,
		.table_cap = TABLE_CAP,
		.frame_cache = xcalloc(FRAME_CACHE_SIZE, sizeof(*model->frame_cache)),
	};
	tables_init(&model->tables);
}

void model_deinit(struct model *model)
{
	/* Address spaces go before the objects that they hold. */
	threads_deinit(&model->threads);
	vector_for_each(machine, &model->machines)
		machine_destroy(*machine);
	vector_for_each(event, &model->events)
		event_destroy(*event);
	vector_deinit(&model->machines);
	vector_deinit(&model->events);
	vector_deinit(&model->closed);
	vector_deinit(&model->kept);
	tables_deinit(&model->tables);
	notices_deinit(&model->notices);
	strings_deinit(&model->object_keys);
	buffer_deinit(&model->key);
	free(model->frame_cache);
}

struct machine *model_add_machine(struct model *model)
{
	struct machine *machine = xnew(struct machine);

	vector_push(&model->machines, machine);
	machine->id = ++model->last_machine_id;
	return machine;
}

void model_close_machine(struct model *model, struct machine *machine)
{
	if (machine->host || machine->state != MACHINE_OPEN)
		return;
	machine->state = MACHINE_CLOSED;
	vector_push(&model->closed, machine);
}

struct machine *model_find_guest(const struct model *model, const struct machine *host, int32_t pid)
{
	struct machine *fallback = NULL;

	vector_for_each(machine, &model->machines) {
		if ((*machine)->host != host)
			continue;
		if ((*machine)->pid == pid)
			return *machine;
		if (!(*machine)->pid)
			fallback = *machine;
	}
	return fallback;
}

struct machine *model_intern_guest(struct model *model, struct machine *host, int32_t pid)
{
	struct machine *guest = model_find_guest(model, host, pid);

	if (guest && guest->pid == pid)
		return guest;
	guest = model_add_machine(model);
	guest->host = host;
	guest->pid = pid;
	guest->big_endian = host->big_endian;
	machine_set_arch(guest, bytes_of_string(host->arch_name));
	return guest;
}

struct event *model_add_event(struct model *model, struct machine *machine)
{
	struct event *event = xnew(struct event);

	vector_push(&model->events, event);
	event->id = ++model->last_event_id;
	event->machine = machine;
	event->name = xstrdup("");
	return event;
}

struct event *model_event_of_type(const struct model *model, const struct machine *machine,
				  uint32_t type)
{
	vector_for_each(event, &model->events)
		if ((*event)->machine == machine && (*event)->attr.type == type)
			return *event;
	return NULL;
}

object_id model_number_object(struct model *model, const struct object_identity *identity)
{
	model->key.size = 0;
	object_key(identity, &model->key);
	return strings_intern(&model->object_keys, buffer_view(&model->key));
}

struct object *model_intern_object(struct model *model, const struct object_identity *identity)
{
	object_id id = model_number_object(model, identity);

	if (id == model->tables.objects.count)
		tables_add_object(&model->tables, object_create(identity));
	return model_object(model, id);
}

const struct space *model_space(const struct model *model, const struct machine *machine,
				const struct thread *thread, enum cpu_mode mode)
{
	static const struct space nowhere;
	bool in_guest = mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER;

	if (in_guest && !machine->host) {
		/* The host sampled its own thread, and knows nothing of the guest's processes. */
		machine = model_find_guest(model, machine, thread ? thread->pid : 0);
		return machine && mode == MODE_GUEST_KERNEL ? &machine->kernel : &nowhere;
	}
	if (mode_is_kernel(mode))
		return &machine->kernel;
	return thread && mode != MODE_HYPERVISOR ? thread_space(thread) : &nowhere;
}

frame_id model_resolve_uncached(struct model *model, const struct space *space, struct frame frame)
{
	uint64_t address = frame.address - frame.is_return;
	const struct mapping *mapping = space_find(space, address);
	struct location_key key = { .offset = address };

	if (mapping) {
		key.object = mapping->object->id;
		key.offset = mapping_offset(mapping, address);
	}
	frame.location = model_intern_location(model, key);
	return model_intern_frame(model, frame);
}
