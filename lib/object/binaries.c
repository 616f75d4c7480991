/* The binaries behind a recording's objects. */
#include "lib/object/binaries.h"

#include "lib/object/host.h"

/* How many rounds of binaries_let_go() an idle binary outlasts if it could not be opened again. */
#define ROUNDS_FOR_LAST_COPY 16

static void report(struct notices *notices, struct binary *binary)
{
	static const enum notice_kind kinds[] = {
		[FAULT_DOUBT] = NOTICE_WARNING,
		[FAULT_MISSING] = NOTICE_MISSING_BINARY,
		[FAULT_WRONG_BUILD] = NOTICE_WRONG_BUILD,
		[FAULT_DAMAGED] = NOTICE_DAMAGED_BINARY,
	};

	for (struct fault fault; binary_take_fault(binary, &fault);)
		notices_raise(notices, kinds[fault.kind], fault.subject, "%s", fault.detail);
}

void binaries_report(struct binaries *binaries, struct binary *binary)
{
	report(&binaries->model->notices, binary);
}

/* Reports the faults that all binaries have met, and the files that have changed meanwhile. */
static void collect(struct notice_source *source)
{
	vector_for_each(binary, &container_of(source, struct binaries, source)->all) {
		binary_check_files(*binary);
		if ((*binary)->file)
			report(source->notices, *binary);
	}
}

void binaries_init(struct binaries *binaries, struct model *model, const struct search_paths *paths)
{
	*binaries = (struct binaries){ .model = model, .paths = paths, .source = { collect } };
	binaries->jit = jit_create(model, paths);
	finder_init(&binaries->finder, paths);
}

void binaries_deinit(struct binaries *binaries)
{
	notices_remove_source(&binaries->source);
	vector_for_each(binary, &binaries->all)
		binary_close(*binary);
	vector_deinit(&binaries->all);
	jit_destroy(binaries->jit);
	finder_deinit(&binaries->finder);
	strings_deinit(&binaries->keys);
	memo_deinit(&binaries->by_object);
	memo_deinit(&binaries->for_names);
}

struct binary_identity object_binary_identity(const struct object *object)
{
	const struct object_identity *identity = &object->identity;
	const char *anchor = object_kernel_anchor(object);

	return (struct binary_identity){
		.kind = identity->kind == OBJECT_KERNEL ? BINARY_KERNEL :
			identity->kind == OBJECT_MODULE ? BINARY_MODULE :
			identity->kind == OBJECT_VDSO	? BINARY_VDSO :
							  BINARY_PROGRAM,
		.name = object->name,
		.build_id = identity->build_id,
		.inode = identity->inode,
		.inode_generation = identity->inode_generation,
		.was_deleted = bytes_end_with(identity->path, " (deleted)"),
		.origin = host_origin(identity->machine),
		.anchor = !identity->base ? NULL :
			  *anchor	  ? anchor :
					    "_text",
	};
}

struct mapping_query {
	const struct threads *threads;
	const struct object *object;
};

static bool take_mapping(const struct mapping_query *query, const struct thread *thread,
			 const struct mapping *mapping, struct mapped_code *code)
{
	if (!mapping || mapping->object != query->object || !mapping->executable)
		return false;
	*code = (struct mapped_code){ thread->pid, mapping->start, mapping->end,
				      mapping_offset(mapping, mapping->end) };
	return true;
}

/* A mapping of an object's code in any process, or in one that has not exited. */
static bool find_mapping(const void *context, bool must_live, struct mapped_code *code)
{
	const struct mapping_query *query = context;
	const struct object *object = query->object;

	/* Without the hint, many missing files in one process would take quadratic time. */
	if (object->last_process && object->last_process <= query->threads->all.count) {
		const struct thread *thread = query->threads->all.rows[object->last_process].thread;

		if (!(must_live && thread->exit_number) &&
		    take_mapping(query, thread, space_find(&thread->space, object->last_address),
				 code))
			return true;
	}
	for (thread_id id = 1; id <= query->threads->all.count; id++) {
		const struct thread *thread = query->threads->all.rows[id].thread;

		if (must_live && thread->exit_number)
			continue;
		space_for_each(mapping, &thread->space)
			if (take_mapping(query, thread, mapping, code))
				return true;
	}
	return false;
}

/* Whether a file that is no binary, or is gone, is one in which a runtime keeps its code. */
static bool holds_jit_code(struct binaries *binaries, const struct object *object)
{
	struct mapped_code code;

	if (object->identity.kind != OBJECT_FILE || object->identity.build_id.size)
		return false;
	if (object->is_mapped_shared || bytes_end_with(bytes_of_string(object->name), ".dll"))
		return true;
	if (!find_mapping(&(struct mapping_query){ &binaries->model->threads, object }, false,
			  &code))
		return false;

	const struct thread *process =
		model_intern_thread(binaries->model, object->identity.machine, code.pid, code.pid);

	return process->exe_address != code.start &&
	       jit_lists_code(binaries->jit, process, code.start, code.end);
}

static struct binary *find_for(struct binaries *binaries, const struct object *object,
			       bool only_for_names)
{
	enum object_kind kind = object->identity.kind;

	if ((kind != OBJECT_FILE || object_is_jitdump(object)) && kind != OBJECT_VDSO &&
	    kind != OBJECT_KERNEL && kind != OBJECT_MODULE)
		return binary_of_nothing(object->name);

	struct binary_identity identity = object_binary_identity(object);

	identity.only_for_names = only_for_names;
	identity.find_mapping = find_mapping;
	identity.context = &(struct mapping_query){ &binaries->model->threads, object };

	struct binary *binary = binary_find(&binaries->finder, &identity);

	if (binary->status != BINARY_MISSING || !holds_jit_code(binaries, object))
		return binary;
	binary_close(binary);
	return binary_of_nothing(object->name);
}

/* Objects that differ only in where or on which machine they were loaded share a binary. */
static void put_key(struct buffer *key, const struct object *object)
{
	const struct object_identity *identity = &object->identity;

	buffer_put_byte(key, (uint8_t)identity->kind);
	buffer_put_blob(key, build_id_view(&identity->build_id));
	buffer_put_blob(key, bytes_of_string(identity->kind == OBJECT_JIT ? "" : object->name));
	if (identity->kind == OBJECT_KERNEL) {
		buffer_put_blob(key, identity->path);
		buffer_put_varint(key, identity->base);
	}
	if (identity->build_id.size)
		return;
	buffer_put_varint(key, identity->machine->id);
	buffer_put_varint(key, identity->inode);
	buffer_put_varint(key, identity->inode_generation);
}

static struct binary *look_up(struct binaries *binaries, const struct object *object,
			      bool only_for_names)
{
	AUTO_BUFFER struct buffer key = {};

	buffer_put_byte(&key, only_for_names);
	put_key(&key, object);

	string_id id = strings_intern(&binaries->keys, buffer_view(&key));

	if (!binaries->source.notices)
		notices_add_source(&binaries->model->notices, &binaries->source);
	if (id > binaries->all.count) {
		vector_push(&binaries->all, find_for(binaries, object, only_for_names));
		vector_last(&binaries->all)->id = id;
	}

	struct binary *binary = binaries->all.items[id - 1];

	binary->last_use = binaries->round;
	if (object->identity.kind == OBJECT_FILE && binary->status == BINARY_NO_FILE)
		model_object(binaries->model, object->id)->holds_jit_code =
			!object_is_jitdump(object);
	return binary;
}

struct binary *binaries_try(struct binaries *binaries, const struct object *object)
{
	return look_up(binaries, object, false);
}

struct binary *binaries_try_for_names(struct binaries *binaries, const struct object *object)
{
	struct binary **slot = memo_at(&binaries->for_names, binaries->model->epoch, object->id);

	if (likely(*slot))
		return *slot;
	*slot = look_up(binaries, object, false);
	if ((*slot)->file || !object->identity.build_id.size ||
	    object->identity.kind == OBJECT_VDSO)
		return *slot;

	struct binary *stand_in = look_up(binaries, object, true);

	if (stand_in->file)
		*slot = stand_in;
	for (struct fault fault; !stand_in->file && binary_take_fault(stand_in, &fault);)
		if (fault.kind == FAULT_DOUBT)
			notices_raise(&binaries->model->notices, NOTICE_WARNING, fault.subject,
				      "%s", fault.detail);
	return *slot;
}

struct binary *binaries_get(struct binaries *binaries, const struct object *object)
{
	struct binary **slot = memo_at(&binaries->by_object, binaries->model->epoch, object->id);

	if (unlikely(!*slot)) {
		*slot = binaries_try(binaries, object);
		binaries_report(binaries, *slot);
	}
	return *slot;
}

static bool is_idle(const struct binaries *binaries, const struct binary *binary)
{
	uint32_t rounds = binaries->round - binary->last_use;

	return rounds > ROUNDS_FOR_LAST_COPY ||
	       (rounds && (!binary->file || elf_file_is_still_there(binary->file)));
}

void binaries_let_go(struct binaries *binaries)
{
	struct strings keys = {};

	binaries->kept = 0;
	vector_for_each(slot, &binaries->all) {
		struct binary *binary = *slot;

		if (!is_idle(binaries, binary)) {
			binary->id = strings_intern(&keys,
						    strings_get(&binaries->keys, binary->id));
			binaries->all.items[binaries->kept++] = binary;
			continue;
		}
		binary_check_files(binary);
		if (binary->file)
			binaries_report(binaries, binary);
		binary_close(binary);
	}
	binaries->all.count = binaries->kept;
	binaries->round++;
	strings_deinit(&binaries->keys);
	binaries->keys = keys;
	/* So that the next use of each goes through look_up(), which notes it. */
	memo_deinit(&binaries->by_object);
	memo_deinit(&binaries->for_names);
}
