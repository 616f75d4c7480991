/*
 * Applies address filters to recorded samples and branches. Ranges are compared with locations,
 * which are offsets in files, so it does not matter where, or how much of, a file was mapped.
 */
#include "lib/filter/address_gate.h"

#include "lib/binary/find/find.h"
#include "lib/object/binaries.h"
#include "lib/object/host.h"
#include "lib/symbol/kernel.h"

/* Where one filter's range lies among the offsets of one object. */
struct placement {
	bool is_known, applies;
	uint64_t start, size;
};

struct gate_filter {
	const struct address_filter *filter;
	bool file_was_seen;
	MEMO(struct placement) by_object;
};

struct traced_thread {
	struct thread_key key;
	uint64_t serial;
	bool is_on, has_ended;
	bool has_branched;
	uint64_t landed; /* where its last branch went */
};

struct address_gate {
	struct model *model;
	const struct search_paths *paths;
	struct binary *kernel;
	struct binaries binaries; /* for the files that only the recording can lead to */
	VECTOR(struct gate_filter) filters;
	uint64_t actions; /* a bit for each that some filter has */
	TABLE(struct traced_thread) threads;
};

struct address_gate *address_gate_create(struct model *model, const struct address_filters *filters,
					 const struct search_paths *paths)
{
	struct address_gate *gate = xnew(struct address_gate);

	*gate = (struct address_gate){ .model = model, .paths = paths, .kernel = filters->kernel };
	binaries_init(&gate->binaries, model, paths);
	vector_for_each(filter, &filters->all) {
		vector_push(&gate->filters, (struct gate_filter){ .filter = filter });
		gate->actions |= BIT(filter->action);
	}
	return gate;
}

void address_gate_destroy(struct address_gate *gate)
{
	if (!gate)
		return;
	vector_for_each(filter, &gate->filters)
		memo_deinit(&filter->by_object);
	vector_deinit(&gate->filters);
	table_deinit(&gate->threads);
	binaries_deinit(&gate->binaries);
	free(gate);
}

static bool names_file_of(const struct address_filter *filter, const struct object *object)
{
	return !strcmp(filter->file, object->name) ||
	       !strcmp(filter->file, object_basename(object)) ||
	       !strcmp(filter->real_path ?: filter->file, object->name);
}

/* Looks the symbols up again, in the build that was recorded. */
static struct placement place_by(struct address_gate *gate, struct address_filter filter,
				 struct binary *binary, const struct object *object)
{
	struct error *error = address_filter_resolve_in(binary, &filter);
	struct placement placement = { true, !error, filter.start, filter.size };

	if (error)
		notices_raise(&gate->model->notices, NOTICE_MISSING_BINARY, object->name, "%s",
			      error->message);
	error_free(error);
	return placement;
}

static struct placement place_in_file(struct address_gate *gate,
				      const struct address_filter *filter,
				      const struct object *object)
{
	const struct build_id *recorded = &object->identity.build_id;
	bool can_tell_builds = recorded->size && filter->build_id.size;
	bool is_same_build = can_tell_builds && build_id_matches(recorded, &filter->build_id);
	struct placement placement = { true, is_same_build || names_file_of(filter, object),
				       filter->start, filter->size };

	if (!placement.applies || !address_filter_has_symbols(filter) ||
	    (!filter->is_left_open && (is_same_build || !can_tell_builds)))
		return placement;

	struct binary *binary = binaries_try_for_names(&gate->binaries, object);

	if (binary->file)
		return place_by(gate, *filter, binary, object);
	if (can_tell_builds)
		notices_raise(&gate->model->notices, NOTICE_WRONG_BUILD, filter->file,
			      "not the build that was recorded, so its symbols say nothing; name "
			      "that build after the '@'");
	else
		binaries_report(&gate->binaries, binary);
	return (struct placement){ true };
}

/* The recorded kernel's file or kallsyms, or NULL. The caller closes `opened`. */
static struct binary *recorded_kernel(struct address_gate *gate, const struct object *object,
				      struct binary **opened)
{
	struct binary_identity identity = object_binary_identity(kernel_of(object));
	AUTO_FREE char *path = find_kallsyms(gate->paths, &identity);

	if (path)
		error_free(address_open_kallsyms(path, opened));
	if (*opened)
		return *opened;

	struct binary *binary = binaries_try_for_names(&gate->binaries, kernel_of(object));

	if (!binary->file)
		notices_raise(&gate->model->notices, NOTICE_MISSING_BINARY, object->name,
			      "not the kernel that runs here; give its symbols with --kallsyms");
	return binary->file ? binary : NULL;
}

static struct placement place_in_kernel(struct address_gate *gate,
					const struct address_filter *filter,
					const struct object *object)
{
	struct placement placement = { true, true, filter->start, filter->size };
	struct binary *kernel = gate->kernel, *opened = NULL;
	uint64_t anchor = object->identity.base;

	if (filter->is_left_open || (!gate->paths->kallsyms && !gate->paths->vmlinux &&
				     !host_origin(object->identity.machine).has_our_kernel)) {
		kernel = recorded_kernel(gate, object, &opened);
		placement = kernel ? place_by(gate, *filter, kernel, object) :
				     (struct placement){ true };
	}
	/* Each boot puts the kernel somewhere else. */
	if (kernel && object->identity.kind == OBJECT_KERNEL)
		symtab_address_of(binary_symbols(kernel), object_kernel_anchor(object), &anchor);
	placement.start -= anchor;
	binary_close(opened);
	return placement;
}

static struct placement place_in(struct address_gate *gate, struct gate_filter *entry,
				 const struct object *object)
{
	const struct address_filter *filter = entry->filter;
	struct placement placement = { true, !filter->file && !object && !filter->is_left_open,
				       filter->start, filter->size };

	if (object && filter->file)
		placement = place_in_file(gate, filter, object);
	else if (object && (object->identity.kind == OBJECT_KERNEL ||
			    object->identity.kind == OBJECT_MODULE ||
			    object->identity.kind == OBJECT_KSYMBOL))
		placement = place_in_kernel(gate, filter, object);
	entry->file_was_seen |= placement.applies;
	return placement;
}

/* Whether a filter's range meets the `behind` bytes before a frame's address, or that address. */
static bool meets(struct address_gate *gate, struct gate_filter *entry, frame_id id,
		  uint64_t behind)
{
	const struct model *model = gate->model;
	const struct address_filter *filter = entry->filter;
	const struct frame *frame = model_frame(model, id);
	struct location_key key = model_location(model, frame->location)->key;
	struct placement *placement = memo_at(&entry->by_object, model->epoch, key.object);

	if (!id)
		return false;
	if (!filter->file && !address_filter_has_symbols(filter))
		return frame->address - filter->start < max(filter->size, 1) ||
		       frame->address - filter->start <= behind;
	if (unlikely(!placement->is_known))
		*placement = place_in(gate, entry, model_object(model, key.object));

	uint64_t distance = key.offset - placement->start;

	return placement->applies && (distance < placement->size || distance <= behind);
}

/* A bit for the action of each filter that is met. */
static uint64_t actions_at(struct address_gate *gate, frame_id frame, uint64_t behind)
{
	uint64_t actions = 0;

	vector_for_each(entry, &gate->filters)
		if (meets(gate, entry, frame, entry->filter->action == ADDRESS_FILTER ? 0 : behind))
			actions |= BIT(entry->filter->action);
	return actions;
}

static struct traced_thread *traced_thread(struct address_gate *gate, const struct record *sample)
{
	const struct thread *thread = sample->thread;
	struct thread_key key = { sample->machine->id, thread ? thread->pid : -1,
				  thread ? thread->tid : -1 };
	uint64_t serial = thread ? thread->serial : UINT64_MAX;
	uint32_t row = table_intern(&gate->threads, &key);
	struct traced_thread *traced = &gate->threads.rows[row];

	if (traced->serial != serial)
		*traced = (struct traced_thread){ .key = key,
						  .serial = serial,
						  .is_on = !(gate->actions & BIT(ADDRESS_START)) };
	return traced;
}

static void switch_thread(struct traced_thread *traced, uint64_t actions)
{
	if (actions & (BIT(ADDRESS_START) | BIT(ADDRESS_STOP)))
		traced->is_on = !(actions & BIT(ADDRESS_STOP));
	traced->has_ended |= !!(actions & BIT(ADDRESS_TRACESTOP));
}

bool address_gate_passes(struct address_gate *gate, const struct record *record)
{
	const struct sample *sample = &record->sample;
	bool is_branch = sample->flags & SAMPLE_FLAG_BRANCH;
	frame_id target = is_branch ? sample->target : 0;
	uint64_t at_target = actions_at(gate, target, 0);

	if (gate->actions == BIT(ADDRESS_FILTER))
		return at_target | actions_at(gate, sample->ip, 0);

	/* Between two branches, a thread ran straight through all that lies between them. */
	struct traced_thread *traced = traced_thread(gate, record);
	uint64_t source = model_frame(gate->model, sample->ip)->address;
	bool ran_straight = is_branch && traced->has_branched && traced->landed <= source;
	uint64_t at_source = actions_at(gate, sample->ip,
					ran_straight ? source - traced->landed : 0);

	switch_thread(traced, at_source);

	bool was_on = traced->is_on && !traced->has_ended;

	switch_thread(traced, at_target);
	if (is_branch) {
		traced->landed = model_frame(gate->model, target)->address;
		traced->has_branched = traced->landed && !(sample->flags & SAMPLE_FLAG_TRACE_END);
	}
	if ((gate->actions & BIT(ADDRESS_FILTER)) &&
	    !((at_source | at_target) & BIT(ADDRESS_FILTER)))
		return false;
	return was_on || (traced->is_on && !traced->has_ended);
}

void address_gate_finish(struct address_gate *gate)
{
	vector_for_each(entry, &gate->filters)
		if (entry->filter->file && !entry->file_was_seen)
			notices_raise(&gate->model->notices, NOTICE_WARNING, entry->filter->file,
				      "an address filter names it, but no sample fell in it");
}
