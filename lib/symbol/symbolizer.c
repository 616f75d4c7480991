/* Gives locations their names, each once. */
#include "lib/symbol/symbolizer.h"

#include "lib/symbol/debuginfo.h"
#include "lib/symbol/demangle.h"
#include "lib/symbol/kernel.h"

struct binary_names {
	bool loaded;
	struct symtab symbols;
	struct debuginfo *debuginfo; /* may be NULL */
};

struct known_text {
	struct text_key {
		const char *folder, *text;
	} key;
	string_id id;
	uint32_t epoch;
};

struct symbolizer {
	struct model *model;
	struct binaries *binaries;
	enum name_level level;
	struct kernel_names kernel;
	MEMO(struct binary_names) by_binary;
	MEMO(bool) stack_is_named;

	/* Text that a binary holds, by its address, so that each name is demangled once. */
	TABLE(struct known_text) known;
	struct debug_frames frames;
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
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	for (size_t i = 0; i < symbolizer->by_binary.memo.count; i++) {
		symtab_deinit(&symbolizer->by_binary.slots[i].symbols);
		debuginfo_destroy(symbolizer->by_binary.slots[i].debuginfo);
	}
	memo_deinit(&symbolizer->by_binary);
	memo_deinit(&symbolizer->stack_is_named);
	kernel_names_deinit(&symbolizer->kernel);
	table_deinit(&symbolizer->known);
	vector_deinit(&symbolizer->frames);
	buffer_deinit(&symbolizer->text);
	free(symbolizer);
}

/* The string of a function's name, if `is_name`, or of a path. */
static string_id intern_text(struct symbolizer *symbolizer, struct text_key key, bool is_name)
{
	if (!key.text)
		return 0;

	uint32_t row = table_intern(&symbolizer->known, &key);
	struct known_text *known = &symbolizer->known.rows[row];
	struct buffer *text = &symbolizer->text;

	if (known->epoch == symbolizer->model->epoch)
		return known->id;
	text->size = 0;
	if (!is_name)
		buffer_printf(text, "%s%s%s", key.folder ? key.folder : "", key.folder ? "/" : "",
			      key.text);
	else if (!demangle(key.text, text))
		notices_raise(&symbolizer->model->notices, NOTICE_WARNING, "libiberty",
			      "this build lacks it, so C++ and Rust names stay mangled");
	known->epoch = symbolizer->model->epoch;
	known->id = model_intern_string(symbolizer->model, buffer_view(text));
	return known->id;
}

static string_id intern_name(struct symbolizer *symbolizer, const char *name)
{
	return intern_text(symbolizer, (struct text_key){ .text = name }, true);
}

/* The symbol's start is an offset, as the location's is. */
static function_id intern_function(struct symbolizer *symbolizer, const struct symbol *symbol)
{
	return model_intern_function(symbolizer->model,
				     (struct function){
					     .start = symbol->start,
					     .size = symbol->size,
					     .name = intern_name(symbolizer, symbol->name),
					     .binding = symbol->binding,
				     });
}

static struct binary_names *load_names(struct symbolizer *symbolizer, struct binary *binary)
{
	struct binary_names *names = memo_at(&symbolizer->by_binary, 0, binary->id);

	if (names->loaded)
		return names;
	names->loaded = true;
	if (!symtab_add_elf(&names->symbols, binary_debug_file(symbolizer->binaries, binary),
			    SHT_SYMTAB) &&
	    !symtab_add_elf(&names->symbols, binary->file, SHT_SYMTAB))
		symtab_add_elf(&names->symbols, binary->file, SHT_DYNSYM);
	symtab_sort(&names->symbols);

	Dwarf *dwarf = symbolizer->level == NAMES_FULL ?
			       binary_dwarf(symbolizer->binaries, binary) :
			       NULL;

	names->debuginfo = dwarf ? debuginfo_create(dwarf) : NULL;
	return names;
}

static scope_id intern_scopes(struct symbolizer *symbolizer)
{
	scope_id id = 0;

	vector_for_each(frame, &symbolizer->frames) {
		struct scope scope = { .caller = id, .line = frame->line };

		scope.name = id ? intern_name(symbolizer, frame->name) : 0;
		scope.file = intern_text(symbolizer,
					 (struct text_key){ frame->folder, frame->file }, false);
		id = model_intern_scope(symbolizer->model, scope);
	}
	return id;
}

static void name_in_binary(struct symbolizer *symbolizer, const struct object *object,
			   uint64_t offset, struct names *names)
{
	struct binary *binary = binaries_get(symbolizer->binaries, object);
	struct symbol symbol;

	if (!binary_vaddr(binary, offset, &names->vaddr))
		return;
	names->has_vaddr = true;

	const struct binary_names *sources = load_names(symbolizer, binary);

	if (symtab_find(&sources->symbols, names->vaddr, &symbol)) {
		symbol.start += offset - names->vaddr;
		names->function = intern_function(symbolizer, &symbol);
	}
	if (!sources->debuginfo)
		return;
	debuginfo_find(sources->debuginfo, names->vaddr, &symbolizer->frames);
	names->scope = intern_scopes(symbolizer);
	/* With no symbol, the debug information's name will do, though its start is not known. */
	if (!names->function && names->scope && symbolizer->frames.items[0].name)
		names->function = intern_function(
			symbolizer, &(struct symbol){ .start = offset,
						      .name = symbolizer->frames.items[0].name });
}

static void name_in_object(struct symbolizer *symbolizer, const struct object *object,
			   uint64_t offset, struct names *names)
{
	struct model *model = symbolizer->model;
	struct symbol symbol;

	switch (object->identity.kind) {
	case OBJECT_FILE:
	case OBJECT_VDSO: name_in_binary(symbolizer, object, offset, names); break;
	case OBJECT_KERNEL:
	case OBJECT_MODULE:
		if (kernel_names_find(&symbolizer->kernel, object, offset, &symbol))
			names->function = intern_function(symbolizer, &symbol);
		break;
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
	if (object)
		name_in_object(symbolizer, object, location->key.offset, &names);
	/* What an earlier stage found stays, if the binary has gone since. */
	if (names.function || !location->names.function)
		location->names = names;
	location->names.level = names.level;
}

static void symbolize_frame(struct symbolizer *symbolizer, frame_id id)
{
	symbolize_location(symbolizer, model_frame(symbolizer->model, id)->location);
}

void symbolize_sample(struct symbolizer *symbolizer, struct record *record)
{
	const struct model *model = symbolizer->model;
	const struct sample *sample = &record->sample;

	for (stack_id id = sample->stack; id; id = model_stack(model, id)->caller) {
		bool *is_named = memo_at(&symbolizer->stack_is_named, model->epoch, id);

		if (*is_named)
			break;
		*is_named = true;
		symbolize_frame(symbolizer, model_stack(model, id)->frame);
	}
	symbolize_frame(symbolizer, sample->ip);
	symbolize_frame(symbolizer, sample->target);
	for (size_t i = 0; i < sample->branch_count; i++) {
		symbolize_frame(symbolizer, sample->branches[i].from);
		symbolize_frame(symbolizer, sample->branches[i].to);
	}
}
