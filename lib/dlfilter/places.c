/* Answers a plugin's questions about addresses. */
#include "lib/dlfilter/places.h"

#include "lib/disasm/disasm.h"
#include "lib/model/stack.h"
#include "lib/symbol/symbolizer.h"

struct source_line {
	bool is_known;
	uint32_t line;
	const char *file;
};

struct places {
	struct model *model;
	struct binaries binaries;
	struct symbolizer *symbolizers[NAMES_FULL + 1]; /* by level, each made on first use */
	struct strings kept;
	MEMO(struct perf_dlfilter_al) descriptions; /* by location; `size` is 0 until it is known */
	MEMO(struct source_line) lines; /* by location */
};

struct places *places_create(struct model *model, const struct search_paths *paths)
{
	struct places *places = xnew(struct places);

	places->model = model;
	binaries_init(&places->binaries, model, paths);
	return places;
}

void places_destroy(struct places *places)
{
	for (size_t i = 0; i < ARRAY_SIZE(places->symbolizers); i++)
		symbolizer_destroy(places->symbolizers[i]);
	binaries_deinit(&places->binaries);
	strings_deinit(&places->kept);
	memo_deinit(&places->descriptions);
	memo_deinit(&places->lines);
	free(places);
}

const char *places_keep(struct places *places, struct bytes text)
{
	return strings_text(&places->kept, strings_intern(&places->kept, text));
}

static const char *keep_string(struct places *places, string_id id)
{
	return id ? places_keep(places, model_string(places->model, id)) : NULL;
}

static const struct space *space_of(const struct places *places, const struct record *sample,
				    enum cpu_mode mode)
{
	return model_space(places->model, sample->machine, sample->thread, mode);
}

frame_id places_frame(struct places *places, const struct record *sample, uint64_t address)
{
	static const enum cpu_mode other_modes[8] = {
		[MODE_KERNEL] = MODE_USER,
		[MODE_USER] = MODE_KERNEL,
		[MODE_GUEST_KERNEL] = MODE_GUEST_USER,
		[MODE_GUEST_USER] = MODE_GUEST_KERNEL,
	};
	struct frame frame = { .address = address, .mode = record_mode(sample) };

	if (!space_find(space_of(places, sample, frame.mode), address))
		frame.mode = other_modes[frame.mode];
	return model_resolve(places->model, space_of(places, sample, frame.mode), frame);
}

/* A copy of a frame's location, with names up to a level. */
static struct location named_location(struct places *places, const struct record *sample,
				      frame_id frame, enum name_level level)
{
	struct model *model = places->model;
	struct names before = model_frame_location(model, frame)->names;
	struct record probe = *sample;

	if (before.level >= level)
		return *model_frame_location(model, frame);
	if (!places->symbolizers[level])
		places->symbolizers[level] = symbolizer_create(&places->binaries, level);
	probe.sample = (struct sample){ .fields = BIT(SAMPLE_IP), .ip = frame };
	symbolize_sample(places->symbolizers[level], &probe);

	struct location named = *model_frame_location(model, probe.sample.ip);

	model_frame_location(model, frame)->names = before;
	return named;
}

/* What a JIT compiler has put at an address changes with time. */
static bool is_settled(const struct model *model, frame_id frame)
{
	const struct object *object = model_frame_object(model, frame);

	return !object || object->identity.kind != OBJECT_JIT ||
	       model_frame_location(model, frame)->names.level != NAMES_NONE;
}

static const struct elf_file *file_of(struct places *places, const struct object *object)
{
	return object ? binaries_get(&places->binaries, object)->file : NULL;
}

static void describe_object(struct places *places, const struct object *object,
			    struct perf_dlfilter_al *description)
{
	const struct elf_file *file = file_of(places, object);
	const struct build_id *id = file && !object->identity.build_id.size ?
					    &file->build_id :
					    &object->identity.build_id;
	const struct arch *arch = object->identity.machine->arch;

	description->dso = places_keep(places, bytes_of_string(object->label));
	description->is_64_bit = file ? file->header.e_ident[EI_CLASS] == ELFCLASS64 :
					!arch || arch->word_size == 8;
	description->buildid_size = id->size;
	description->buildid = (__u8 *)places_keep(places, build_id_view(id));
}

static struct perf_dlfilter_al describe_location(struct places *places,
						 const struct location *location)
{
	const struct object *object = model_object(places->model, location->key.object);
	struct function function = *model_function(places->model, location->names.function);
	uint64_t base = object && object->identity.kind == OBJECT_KERNEL ? object->identity.base :
									   0;
	struct perf_dlfilter_al description = { .size = sizeof(description),
						.addr = base + location->key.offset };

	if (object)
		describe_object(places, object, &description);
	if (function.name) {
		description.sym = keep_string(places, function.name);
		description.sym_start = base + function.start;
		description.sym_end = description.sym_start + function.size;
		description.symoff = (uint32_t)(location->key.offset - function.start);
		description.sym_binding = (uint8_t)function.binding;
	}
	return description;
}

void places_describe(struct places *places, const struct record *sample, frame_id id,
		     struct perf_dlfilter_al *description)
{
	const struct model *model = places->model;
	struct frame frame = *model_frame(model, id);
	struct perf_dlfilter_al *known = memo_at(&places->descriptions, model->epoch,
						 frame.location);

	if (unlikely(!known->size || !is_settled(model, id))) {
		struct location location = named_location(places, sample, id, NAMES_SYMBOLS);

		*known = describe_location(places, &location);
	}
	*description = *known;
	description->is_kernel_ip = frame.address >> 63 ||
				    (mode_is_kernel(frame.mode) && known->dso);
}

const char *places_source(struct places *places, const struct record *sample, frame_id frame,
			  uint32_t *line)
{
	const struct model *model = places->model;
	struct source_line *known = memo_at(&places->lines, model->epoch,
					    model_frame(model, frame)->location);

	if (unlikely(!known->is_known || !is_settled(model, frame))) {
		struct location location = named_location(places, sample, frame, NAMES_FULL);
		struct source_frame source = location_innermost(model, &location);

		*known = (struct source_line){ true, source.line,
					       keep_string(places, source.file) };
	}
	*line = known->line;
	return known->file;
}

struct bytes places_code(struct places *places, const struct record *sample, frame_id id)
{
	const struct frame *frame = model_frame(places->model, id);
	const struct mapping *mapping = space_find(space_of(places, sample, frame->mode),
						   frame->address);

	if (!mapping)
		return (struct bytes){};

	struct bytes code = binary_bytes(binaries_get(&places->binaries, mapping->object),
					 mapping_offset(mapping, frame->address));

	return bytes_of(code.data, min(code.size, mapping->end - frame->address));
}

struct bytes places_instruction(struct places *places, const struct record *sample, frame_id frame)
{
	const struct elf_file *file = file_of(places, model_frame_object(places->model, frame));
	unsigned int machine = file ? file->header.e_machine : EM_NONE;
	struct bytes code = places_code(places, sample, frame);
	struct x86_instruction instruction;

	if ((machine != EM_X86_64 && machine != EM_386) ||
	    !disasm_decode(code, machine == EM_386 ? 32 : 64, 0, &instruction))
		return (struct bytes){};
	return bytes_of(code.data, instruction.size);
}
