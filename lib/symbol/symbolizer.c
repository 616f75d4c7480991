/* Gives locations their names, each once. */
#include "lib/symbol/symbolizer.h"

#include <linux/perf_event.h>

#include "lib/symbol/demangle.h"
#include "lib/symbol/jit_names.h"
#include "lib/symbol/kernel.h"

struct known_name {
	const char *key;
	string_id id;
	uint32_t epoch;
};

enum __attribute__((packed)) stack_state { STACK_NEW, STACK_NAMED, STACK_HAS_JIT };

struct symbolizer {
	struct model *model;
	struct binaries *binaries;
	enum name_level level;
	struct kernel_names kernel;
	struct jit_names jit;
	MEMO(enum stack_state) stacks;

	/* Names that a binary holds, by their address, so that each is demangled once. */
	TABLE(struct known_name) known;
	VECTOR(stack_id) pending;
	struct binary_names found;
	struct buffer text;
};

struct symbolizer *symbolizer_create(struct binaries *binaries, enum name_level level)
{
	struct symbolizer *symbolizer = xnew(struct symbolizer);

	symbolizer->model = binaries->model;
	symbolizer->binaries = binaries;
	symbolizer->level = level;
	symbolizer->kernel = (struct kernel_names){ .model = binaries->model,
						    .paths = binaries->paths };
	symbolizer->jit = (struct jit_names){ binaries->model,
					      jit_create(binaries->model, binaries->paths), level };
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	memo_deinit(&symbolizer->stacks);
	vector_deinit(&symbolizer->pending);
	jit_destroy(symbolizer->jit.sources);
	jit_names_deinit(&symbolizer->jit);
	kernel_names_deinit(&symbolizer->kernel);
	table_deinit(&symbolizer->known);
	vector_deinit(&symbolizer->found.frames);
	buffer_deinit(&symbolizer->text);
	free(symbolizer);
}

void symbolizer_prefetch(struct symbolizer *symbolizer)
{
	const struct search_paths *paths = symbolizer->binaries->paths;

	if (!paths->kallsyms && !paths->vmlinux)
		symbolizer->kernel.prefetch = prefetch_start();
}

void symbolizer_see_event(struct symbolizer *symbolizer, const struct event *event)
{
	if (event->id == 1 && (event->attr.flags & EVENT_EXCLUDE_KERNEL))
		prefetch_finish(TAKE(symbolizer->kernel.prefetch), NULL);
}

static string_id intern_name(struct symbolizer *symbolizer, const char *name)
{
	if (!name)
		return 0;

	uint32_t row = table_intern(&symbolizer->known, &name);
	struct known_name *known = &symbolizer->known.rows[row];

	if (known->epoch == symbolizer->model->epoch)
		return known->id;
	symbolizer->text.size = 0;
	if (!demangle(name, &symbolizer->text))
		notices_raise(&symbolizer->model->notices, NOTICE_WARNING, "libiberty",
			      "this build lacks it, so C++ and Rust names stay mangled");
	known->epoch = symbolizer->model->epoch;
	known->id = model_intern_string(symbolizer->model, buffer_view(&symbolizer->text));
	return known->id;
}

static string_id intern_stub_name(struct symbolizer *symbolizer, const char *target)
{
	symbolizer->text.size = 0;
	demangle(target, &symbolizer->text);
	buffer_put_string(&symbolizer->text, "@plt");
	return model_intern_string(symbolizer->model, buffer_view(&symbolizer->text));
}

/* The symbol's start is an offset, as the location's is. */
static function_id intern_function(struct symbolizer *symbolizer, const struct symbol *symbol)
{
	string_id name = symbol->is_stub ? intern_stub_name(symbolizer, symbol->name) :
					   intern_name(symbolizer, symbol->name);

	return model_intern_function(symbolizer->model,
				     (struct function){ symbol->start, symbol->size, name,
							symbol->binding });
}

static scope_id intern_scopes(struct symbolizer *symbolizer)
{
	scope_id id = 0;

	vector_for_each(frame, &symbolizer->found.frames) {
		struct scope scope = { .caller = id, .line = frame->line };

		scope.name = id ? intern_name(symbolizer, frame->name) : 0;
		scope.file = model_intern_string(symbolizer->model, bytes_of_string(frame->file));
		id = model_intern_scope(symbolizer->model, scope);
	}
	return id;
}

static void name_in_binary(struct symbolizer *symbolizer, const struct object *object,
			   uint64_t offset, struct names *names)
{
	struct binary *binary = binaries_get(symbolizer->binaries, object);
	struct binary_names *found = &symbolizer->found;

	if (binary_name(binary, offset, symbolizer->level == NAMES_FULL, found) == BINARY_FOUND)
		names->function = intern_function(symbolizer, &found->symbol);
	names->has_vaddr = found->has_vaddr;
	names->vaddr = found->vaddr;
	names->scope = intern_scopes(symbolizer);
	binaries_report(symbolizer->binaries, binary);
}

/* A file has lines too, so it goes first, unless the user has chosen kallsyms. */
static void name_in_kernel(struct symbolizer *symbolizer, const struct object *object,
			   uint64_t offset, struct names *names)
{
	const struct search_paths *paths = symbolizer->binaries->paths;
	bool in_guest = object->identity.machine->host;
	bool uses_vmlinux = in_guest ? paths->guestvmlinux || !paths->guestkallsyms :
				       paths->vmlinux || !paths->kallsyms;
	struct symbol symbol;

	if (uses_vmlinux || object->identity.kind == OBJECT_MODULE)
		name_in_binary(symbolizer, object, offset, names);
	if (names->has_vaddr)
		return;

	const struct object *kernel = kernel_of(object);

	/* With a vmlinux, it is not the kernel that lacks names. */
	if (uses_vmlinux && binaries_get(symbolizer->binaries, kernel)->file &&
	    !kernel_has_kallsyms(paths, kernel)) {
		if (object != kernel)
			notices_raise(&symbolizer->model->notices, NOTICE_MISSING_BINARY,
				      object->name,
				      "not found; say where it is with --symfs or --debug-dir, or "
				      "give --kallsyms");
	} else if (kernel_names_find(&symbolizer->kernel, object, offset, &symbol)) {
		names->function = intern_function(symbolizer, &symbol);
	}
}

static void name_in_object(struct symbolizer *symbolizer, const struct object *object,
			   uint64_t offset, struct names *names)
{
	struct model *model = symbolizer->model;

	switch (object->identity.kind) {
	case OBJECT_FILE:
	case OBJECT_VDSO: name_in_binary(symbolizer, object, offset, names); break;
	case OBJECT_KERNEL:
	case OBJECT_MODULE: name_in_kernel(symbolizer, object, offset, names); break;
	case OBJECT_KSYMBOL:
		names->function = model_intern_function(
			model, (struct function){
				       .name = model_intern_string(model, object->identity.path) });
		break;
	default: break;
	}
}

void symbolize_location(struct symbolizer *symbolizer, location_id id)
{
	struct location *location = model_location(symbolizer->model, id);
	const struct object *object = model_object(symbolizer->model, location->key.object);
	struct names names = { .level = (uint8_t)symbolizer->level };

	if (!id || location->names.level >= symbolizer->level)
		return;
	if (object && object->identity.kind == OBJECT_JIT && location->names.function)
		return; /* only jit_names_apply() can add its lines */
	if (object)
		name_in_object(symbolizer, object, location->key.offset, &names);
	/* What an earlier stage found stays, if the binary has gone since. */
	if (names.function || !location->names.function)
		location->names = names;
	location->names.level = names.level;
}

/* A recording that was made without a guest's symbols maps nothing where its kernel is. */
static void name_in_unmapped_guest(struct symbolizer *symbolizer, struct location *location)
{
	const struct search_paths *paths = symbolizer->binaries->paths;
	struct model *model = symbolizer->model;

	if (location->names.level >= symbolizer->level ||
	    !(paths->guestkallsyms || paths->guestvmlinux || paths->guestmount))
		return;

	struct object_identity kernel = {
		.machine = model_intern_guest(model, model->machines.items[0], 0),
		.kind = OBJECT_KERNEL,
		.path = bytes_of_string("[guest.kernel.kallsyms]"),
	};

	name_in_kernel(symbolizer, model_intern_object(model, &kernel), location->key.offset,
		       &location->names);
}

/* Says whether the frame is in JIT code, whose names depend on the sample. */
static bool symbolize_frame(struct symbolizer *symbolizer, frame_id id)
{
	const struct object *object = model_frame_object(symbolizer->model, id);
	const struct frame *frame = model_frame(symbolizer->model, id);

	if (!object && frame->mode == MODE_GUEST_KERNEL && frame->location)
		name_in_unmapped_guest(symbolizer,
				       model_location(symbolizer->model, frame->location));
	symbolize_location(symbolizer, frame->location);
	return object && object->identity.kind == OBJECT_JIT;
}

static bool symbolize_stack(struct symbolizer *symbolizer, stack_id id)
{
	const struct model *model = symbolizer->model;

	for (; id && !*memo_at(&symbolizer->stacks, model->epoch, id);
	     id = model_stack(model, id)->caller)
		vector_push(&symbolizer->pending, id);

	bool has_jit = *memo_at(&symbolizer->stacks, model->epoch, id) == STACK_HAS_JIT;

	while (symbolizer->pending.count) {
		id = vector_pop(&symbolizer->pending);
		has_jit |= symbolize_frame(symbolizer, model_stack(model, id)->frame);
		*memo_at(&symbolizer->stacks, model->epoch, id) = has_jit ? STACK_HAS_JIT :
									    STACK_NAMED;
	}
	return has_jit;
}

/* A page fault can lie in any mapped file, and most of those are no binaries. */
static bool faults_on_data(const struct model *model, const struct record *record)
{
	if (record->event->attr.type != PERF_TYPE_SOFTWARE)
		return false;

	const struct frame *target = model_frame(model, record->sample.target);
	const struct mapping *mapping = space_find(
		model_space(model, record->machine, record->thread, target->mode), target->address);

	return mapping && !mapping->executable;
}

void symbolize_sample(struct symbolizer *symbolizer, struct record *record)
{
	const struct sample *sample = &record->sample;
	bool has_jit = symbolize_stack(symbolizer, sample->stack);

	has_jit |= symbolize_frame(symbolizer, sample->ip);
	has_jit |= sample->target && !faults_on_data(symbolizer->model, record) &&
		   symbolize_frame(symbolizer, sample->target);
	for (size_t i = 0; i < sample->branch_count; i++) {
		has_jit |= symbolize_frame(symbolizer, sample->branches[i].from);
		has_jit |= symbolize_frame(symbolizer, sample->branches[i].to);
	}
	if (has_jit)
		jit_names_apply(&symbolizer->jit, record);
}
