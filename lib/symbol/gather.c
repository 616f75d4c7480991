/* Works out which files a recording needs, and puts them in a pack. */
#include "lib/symbol/gather.h"

#include "lib/binary/find/find.h"
#include "lib/model/stack.h"
#include "lib/object/pack.h"
#include "lib/symbol/kernel.h"

struct gatherer {
	struct model *model;
	struct binaries *binaries;
	struct pack pack;
	struct kernel_names kernel;
	bool has_aux;

	/* What has been seen to. */
	MEMO(bool) objects, stacks;
	MEMO(uint64_t) space_stamps; /* by the number of a leader */
};

struct gatherer *gatherer_create(struct binaries *binaries, const char *folder)
{
	struct gatherer *gatherer = xnew(struct gatherer);

	*gatherer = (struct gatherer){
		.model = binaries->model,
		.binaries = binaries,
		.pack = { .folder = *folder ? folder : "." },
		.kernel = { .model = binaries->model, .finder = &binaries->finder },
	};
	return gatherer;
}

static bool is_new(bool *seen)
{
	bool before = *seen;

	*seen = true;
	return !before;
}

static void add_split_file(void *context, const char *path, const char *copy)
{
	struct gatherer *gatherer = context;

	if (copy)
		pack_copy(&gatherer->pack, copy, path);
	else
		notices_raise(&gatherer->model->notices, NOTICE_MISSING_BINARY, path,
			      "not found, so the pack lacks its inlined calls");
}

static void add_binary(struct gatherer *gatherer, const struct object *object)
{
	AUTO_FREE char *copy = pack_binary(&gatherer->pack, gatherer->binaries, object);

	if (copy)
		debuginfo_for_each_split_file(binary_debuginfo(
						      binaries_get(gatherer->binaries, object)),
					      copy, add_split_file, gatherer);
}

static void add_kallsyms(struct gatherer *gatherer, const struct object *object)
{
	const struct object *kernel = kernel_of(object);
	struct binary_identity identity = object_binary_identity(kernel);
	AUTO_FREE char *source = find_kallsyms(gatherer->binaries->paths, &identity);
	AUTO_FREE char *path = path_of_binary_in_pack(gatherer->pack.folder, &identity, "kallsyms");

	/* Beside a file that has the names, it is welcome and not required. */
	if (!source && binaries_get(gatherer->binaries, object)->file)
		return;
	if (kernel_names_load(&gatherer->kernel, kernel))
		pack_copy(&gatherer->pack, path, source);
}

static void add_object(struct gatherer *gatherer, const struct object *object)
{
	if (!object || !is_new(memo_at(&gatherer->objects, gatherer->model->epoch, object->id)))
		return;
	add_binary(gatherer, object);
	if (object->identity.kind == OBJECT_KERNEL || object->identity.kind == OBJECT_MODULE)
		add_kallsyms(gatherer, object);
}

static void add_frame(struct gatherer *gatherer, frame_id id, const struct record *record)
{
	const struct object *object = model_frame_object(gatherer->model, id);

	if (object && object->identity.kind == OBJECT_JIT)
		jit_find(gatherer->binaries->jit, object, record->thread, record->time,
			 model_frame_location(gatherer->model, id)->key.offset);
	add_object(gatherer, object);
}

/* Any of its code may turn up once a dump is unwound or a trace is decoded. */
static void add_space(struct gatherer *gatherer, const struct space *space,
		      const struct thread *thread)
{
	space_for_each(mapping, space) {
		if (mapping->executable)
			add_object(gatherer, mapping->object);
		if (mapping->object->identity.kind == OBJECT_JIT)
			jit_find(gatherer->binaries->jit, mapping->object, thread, 0,
				 mapping->start);
	}
}

static void add_process(struct gatherer *gatherer, const struct thread *thread)
{
	uint64_t *stamp = memo_at(&gatherer->space_stamps, gatherer->model->epoch,
				  thread->leader->id);

	if (*stamp == thread_space(thread)->stamp)
		return;
	*stamp = thread_space(thread)->stamp;
	add_space(gatherer, thread_space(thread), thread);
}

static void add_sample(struct gatherer *gatherer, const struct record *record)
{
	const struct sample *sample = &record->sample;

	stack_for_each(id, gatherer->model, sample->stack) {
		if (!is_new(memo_at(&gatherer->stacks, gatherer->model->epoch, id)))
			break;
		add_frame(gatherer, model_stack(gatherer->model, id)->frame, record);
	}
	add_frame(gatherer, sample->ip, record);
	add_frame(gatherer, sample->target, record);
	for (size_t i = 0; i < sample->branch_count; i++) {
		add_frame(gatherer, sample->branches[i].from, record);
		add_frame(gatherer, sample->branches[i].to, record);
	}
	if (record->thread && (sample_needs_unwinding(sample) || sample_has(sample, SAMPLE_AUX)))
		add_process(gatherer, record->thread);
}

/* A hardware trace may be of any process, and may come before or after their mappings. */
static void add_traced(struct gatherer *gatherer, const struct record *record)
{
	const struct threads *threads = &gatherer->model->threads;

	if (record->type == RECORD_MMAP)
		add_process(gatherer, record->mmap.owner);
	if (gatherer->has_aux)
		return;
	gatherer->has_aux = true;
	add_space(gatherer, &record->machine->kernel, NULL);
	for (thread_id id = 1; id <= threads->all.count; id++)
		add_process(gatherer, threads->all.rows[id].thread);
}

static void add_jit_file(void *context, const char *recorded_path, const char *found_path)
{
	struct pack *pack = context;
	AUTO_FREE char *path = path_in_pack(pack->folder, recorded_path, 0);

	pack_copy(pack, path, found_path);
}

void gatherer_add(struct gatherer *gatherer, const struct record *record)
{
	if (record->type == RECORD_SAMPLE)
		add_sample(gatherer, record);
	else if (record->type == RECORD_AUX_DATA ||
		 (record->type == RECORD_MMAP && gatherer->has_aux))
		add_traced(gatherer, record);
	else if (record->type == RECORD_RESET)
		jit_for_each_file(gatherer->binaries->jit, add_jit_file, &gatherer->pack);
}

struct error *gatherer_finish(struct gatherer *gatherer, uint64_t *files, uint64_t *bytes)
{
	jit_for_each_file(gatherer->binaries->jit, add_jit_file, &gatherer->pack);
	*files = strings_count(&gatherer->pack.written);
	*bytes = gatherer->pack.size;

	struct error *error = pack_finish(&gatherer->pack);

	kernel_names_deinit(&gatherer->kernel);
	memo_deinit(&gatherer->objects);
	memo_deinit(&gatherer->stacks);
	memo_deinit(&gatherer->space_stamps);
	free(gatherer);
	return error;
}
