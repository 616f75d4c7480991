/* Gives locations their names, each once. */
#include "lib/symbol/symbolizer.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "lib/binary/demangle.h"
#include "lib/symbol/jit_names.h"
#include "lib/symbol/kernel.h"

/* The model's latest locations are those of the sample that is being named. */
#define RECENT_LOCATIONS 128

struct known_name {
	const char *key;
	string_id id;
};

enum __attribute__((packed)) stack_state { STACK_NEW, STACK_NAMED, STACK_HAS_JIT };
enum __attribute__((packed)) kallsyms_state { KALLSYMS_UNKNOWN, KALLSYMS_FOUND, KALLSYMS_MISSING };

struct symbolizer {
	struct model *model;
	struct binaries *binaries;
	enum name_level level;
	bool looks_again, names_by_address;
	struct previewer previewer;
	struct kernel_names kernel;
	struct jit_names jit;
	MEMO(enum stack_state) stacks;
	MEMO(bool) locations; /* that have been seen to */
	MEMO(bool) cured; /* by object: whether it has given what an earlier stage lacked */
	MEMO(enum kallsyms_state) kallsyms; /* by kernel */

	/* Names that a binary holds, by their address, so that each is demangled once. */
	TABLE(struct known_name) known;
	uint32_t epoch;
	VECTOR(stack_id) pending;
	VECTOR(uint64_t) coming; /* offsets that will soon be named */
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
						    .finder = &binaries->finder };
	symbolizer->jit = (struct jit_names){ binaries->model, binaries->jit, level };
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	memo_deinit(&symbolizer->stacks);
	memo_deinit(&symbolizer->locations);
	memo_deinit(&symbolizer->cured);
	memo_deinit(&symbolizer->kallsyms);
	vector_deinit(&symbolizer->pending);
	vector_deinit(&symbolizer->coming);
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
		symbolizer->kernel.prefetch = prefetch_start(&symbolizer->binaries->finder);
}

void symbolizer_set_previewer(struct symbolizer *symbolizer, struct previewer previewer)
{
	symbolizer->previewer = previewer;
}

void symbolizer_look_again(struct symbolizer *symbolizer)
{
	symbolizer->looks_again = true;
}

void symbolizer_name_by_address(struct symbolizer *symbolizer)
{
	symbolizer->names_by_address = true;
}

void symbolizer_let_go(struct symbolizer *symbolizer)
{
	table_deinit(&symbolizer->known);
	binaries_let_go(symbolizer->binaries);
}

void symbolizer_see_event(struct symbolizer *symbolizer, const struct event *event)
{
	if (event->id == 1 && (event->attr.flags & EVENT_EXCLUDE_KERNEL))
		prefetch_cancel(TAKE(symbolizer->kernel.prefetch));
}

static string_id intern_name(struct symbolizer *symbolizer, const char *name)
{
	if (!name)
		return 0;
	if (epoch_has_changed(&symbolizer->epoch, symbolizer->model->epoch))
		table_deinit(&symbolizer->known);

	uint32_t row = table_intern(&symbolizer->known, &name);
	struct known_name *known = &symbolizer->known.rows[row];

	if (known->id)
		return known->id;
	symbolizer->text.size = 0;
	if (!demangle(name, &symbolizer->text))
		notices_raise(&symbolizer->model->notices, NOTICE_WARNING, "libiberty",
			      "this build lacks it, so C++ and Rust names stay mangled");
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

static scope_id intern_scopes(struct symbolizer *symbolizer, function_id function)
{
	struct model *model = symbolizer->model;
	scope_id id = 0;

	vector_for_each(frame, &symbolizer->found.frames) {
		struct scope scope = {
			.caller = id,
			.name = id ? intern_name(symbolizer, frame->name) : 0,
			.file = model_intern_string(model, bytes_of_string(frame->file)),
			.line = frame->line,
			.discriminator = frame->discriminator,
			.first_line = frame->first_line,
			.linkage = model_intern_string(model, bytes_of_string(frame->name)),
		};

		if (scope.linkage == (id ? scope.name : model_function(model, function)->name))
			scope.linkage = 0;
		id = model_intern_scope(model, scope);
	}
	return id;
}

static function_id intern_by_address(struct symbolizer *symbolizer, const struct object *object,
				     struct binary *binary, uint64_t offset)
{
	uint64_t vaddr = symbolizer->found.vaddr, start, end;

	if (!symbolizer->found.has_vaddr || !binary_function_bounds(binary, vaddr, &start, &end))
		return 0;

	AUTO_FREE char *name = xasprintf("[%s+%#" PRIx64 "]", object_basename(object), start);

	return model_intern_function(
		symbolizer->model,
		(struct function){ offset - (vaddr - start), end - start,
				   model_intern_string(symbolizer->model, bytes_of_string(name)) });
}

/* The search opens files, and the question comes up for each of a kernel's addresses. */
static bool has_kallsyms(struct symbolizer *symbolizer, const struct object *kernel)
{
	enum kallsyms_state *state = memo_at(&symbolizer->kallsyms, symbolizer->model->epoch,
					     kernel->id);

	if (*state == KALLSYMS_UNKNOWN)
		*state = kernel_has_kallsyms(symbolizer->binaries->paths, kernel) ?
				 KALLSYMS_FOUND :
				 KALLSYMS_MISSING;
	return *state == KALLSYMS_FOUND;
}

/* A kernel's file is worth a download only for its lines, or if there is no kallsyms. */
static struct binary *binary_for(struct symbolizer *symbolizer, const struct object *object)
{
	struct binaries *binaries = symbolizer->binaries;

	if (symbolizer->level < NAMES_FULL && binaries->paths->debuginfod_urls &&
	    object->identity.kind != OBJECT_FILE && has_kallsyms(symbolizer, kernel_of(object)))
		return binaries_try(binaries, object);
	return binaries_try_for_names(binaries, object);
}

void symbolizer_expect(void *context, uint64_t offset)
{
	struct symbolizer *symbolizer = context;

	vector_push(&symbolizer->coming, offset);
}

/* One address gives threads nothing to share, so those that will follow are seen to with it. */
static void prepare_lines(struct symbolizer *symbolizer, const struct object *object,
			  struct binary *binary, uint64_t offset)
{
	const struct model *model = symbolizer->model;
	location_id last = model->tables.locations.count;

	symbolizer->coming.count = 0;
	symbolizer_expect(symbolizer, offset);
	for (location_id id = last; id && last - id < RECENT_LOCATIONS; id--) {
		const struct location *location = model_location(model, id);

		if (location->key.object == object->id && location->names.level < NAMES_FULL)
			symbolizer_expect(symbolizer, location->key.offset);
	}
	if (symbolizer->previewer.preview)
		symbolizer->previewer.preview(symbolizer->previewer.context, object, symbolizer);
	binary_prepare_lines(binary, symbolizer->coming.items, symbolizer->coming.count);
}

static void name_in_binary(struct symbolizer *symbolizer, const struct object *object,
			   uint64_t offset, struct names *names)
{
	struct binary *binary = binary_for(symbolizer, object);
	struct binary_names *found = &symbolizer->found;
	bool with_lines = symbolizer->level == NAMES_FULL;

	if (with_lines && !binary_has_lines_at_hand(binary, offset))
		prepare_lines(symbolizer, object, binary, offset);
	if (binary_name(binary, offset, with_lines, found) == BINARY_FOUND)
		names->function = intern_function(symbolizer, &found->symbol);
	else if (symbolizer->names_by_address)
		names->function = intern_by_address(symbolizer, object, binary, offset);
	names->has_vaddr = found->has_vaddr;
	names->vaddr = found->vaddr;
	names->scope = intern_scopes(symbolizer, names->function);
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
	if (uses_vmlinux && binary_for(symbolizer, kernel)->file &&
	    !has_kallsyms(symbolizer, kernel)) {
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

/* The notices of a binary may be about its other files, or the option that gave the wrong one. */
static void cure_notices(struct symbolizer *symbolizer, const struct object *object)
{
	struct notices *notices = &symbolizer->model->notices;

	if (!notices->held)
		return;
	notices_cure(notices, object->name);
	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		struct notice_total *total = &notices->totals.rows[row];
		const char *detail = strings_text(&notices->text, total->detail);

		total->is_cured |= total->is_held &&
				   strstr(detail, object->identity.kind == OBJECT_KERNEL ?
							  "vmlinux" :
							  object->name);
	}
}

/* What an earlier stage found stays, unless the binary is here and says more of that function. */
static void name_again(struct symbolizer *symbolizer, const struct object *object,
		       struct location *location)
{
	struct model *model = symbolizer->model;
	const struct names *old = &location->names;
	struct names names = { .level = (uint8_t)symbolizer->level };
	bool lacks_lines = !old->scope && symbolizer->level == NAMES_FULL;
	bool was_found = old->function || old->has_vaddr;
	bool has_name = old->function &&
			*model_text(model, model_function(model, old->function)->name) != '[';

	if (has_name && !lacks_lines && !notices_are_held_for(&model->notices, object->name))
		return;
	if (was_found && !binary_for(symbolizer, object)->file)
		return;
	name_in_object(symbolizer, object, location->key.offset, &names);
	if ((has_name && model_function(model, old->function)->start !=
				 model_function(model, names.function)->start) ||
	    (old->function && !names.function) || (old->scope && !names.scope) ||
	    (names.function == old->function && names.scope == old->scope &&
	     names.has_vaddr == old->has_vaddr))
		return;
	location->names = names;

	bool *cured = memo_at(&symbolizer->cured, model->epoch, object->id);

	if (!*cured)
		cure_notices(symbolizer, object);
	*cured = true;
}

void symbolize_location(struct symbolizer *symbolizer, location_id id)
{
	bool *seen = memo_at(&symbolizer->locations, symbolizer->model->epoch, id);

	if (likely(*seen) || !id)
		return;
	*seen = true;

	struct location *location = model_location(symbolizer->model, id);
	const struct object *object = model_object(symbolizer->model, location->key.object);
	struct names names = { .level = (uint8_t)symbolizer->level };

	if (object && object->identity.kind == OBJECT_JIT && location->names.function)
		return; /* only jit_names_apply() can add its lines */
	if (location->key.generation && location->names.level == NAMES_FULL)
		return; /* it comes from text, or a filter has trimmed it, so its names are final */
	if (object && location->names.level && symbolizer->looks_again &&
	    (location->names.level >= names.level || !location->names.function)) {
		name_again(symbolizer, object, location);
	} else if (object && location->names.level < names.level) {
		name_in_object(symbolizer, object, location->key.offset, &names);
		/* What an earlier stage found stays, if the binary has gone since. */
		if (names.function || !location->names.function)
			location->names = names;
	}
	location->names.level = max(location->names.level, names.level);
}

/* A recording that was made without a guest's symbols maps nothing where its kernel is. */
static void name_in_unmapped_guest(struct symbolizer *symbolizer, location_id id)
{
	const struct search_paths *paths = symbolizer->binaries->paths;
	struct model *model = symbolizer->model;
	struct location *location = model_location(model, id);

	if (*memo_at(&symbolizer->locations, model->epoch, id) ||
	    (location->names.function && location->names.level >= symbolizer->level) ||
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
		name_in_unmapped_guest(symbolizer, frame->location);
	symbolize_location(symbolizer, frame->location);
	return object_may_be_jit(object);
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

static void blame_outermost(struct model *model, stack_id id)
{
	while (model_stack(model, id)->caller)
		id = model_stack(model, id)->caller;

	const struct object *object = model_frame_object(model, model_stack(model, id)->frame);

	if (object)
		notices_blame_for_cut(&model->notices, object->name);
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
	if (unlikely(symbolizer->model->notices.held) && sample->stack_end != STACK_END_ROOT &&
	    sample->stack_end != STACK_END_RECORDED &&
	    sample->stack_end != STACK_END_DUMP_TOO_SHORT)
		blame_outermost(symbolizer->model, sample->stack);
}
