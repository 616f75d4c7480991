/*
 * Names the variables that data addresses lie in. Most recordings map only code, and .bss is no
 * mapping of a file in any of them. So a binary's place in memory is taken from its code.
 */
#include "lib/symbol/variables.h"

#include "lib/binary/demangle.h"

#define IMAGE_SIZE_MAX BIT(32)

/* Sets variables, whose offsets are addresses in their binaries, apart from code. */
#define GENERATION_DATA 0x40000000U

void variable_namer_deinit(struct variable_namer *namer)
{
	field_deinit(&namer->address);
	table_deinit(&namer->known);
}

/*
 * What was added to the binary's addresses. Segments can share a page, so it takes that of code.
 * The mapping may be what is left of a first one of the whole image, and lie past its segment.
 */
static bool find_bias(const struct binary *binary, const struct mapping *code, uint64_t *bias)
{
	GElf_Phdr segment;
	bool found = false;

	for (int i = 0; gelf_getphdr(binary->file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    segment.p_offset >= code->offset + (code->end - code->start))
			continue;
		*bias = code->start - code->offset + segment.p_offset - segment.p_vaddr;
		found = true;
		if (segment.p_offset >= code->offset)
			break;
	}
	return found;
}

/* 0 unless the binary of that code has a variable at the address. */
static location_id find_beside(struct variable_namer *namer, const struct mapping *code,
			       uint64_t address)
{
	if (!code || max(address, code->start) - min(address, code->start) >= IMAGE_SIZE_MAX)
		return 0;

	struct model *model = namer->binaries->model;
	struct binary *binary = binaries_try(namer->binaries, code->object);
	struct symbol symbol;
	uint64_t bias = 0;

	if (binary->status != BINARY_FOUND || !find_bias(binary, code, &bias) ||
	    !symtab_find(binary_symbols(binary), address - bias, &symbol) || !symbol.is_data ||
	    symbol.open_ended)
		return 0;

	AUTO_FREE char *mangled = bytes_to_string(symbol_unversioned_name(&symbol));
	AUTO_BUFFER struct buffer name = {};

	demangle(mangled, &name);

	struct function variable = { symbol.start, symbol.size,
				     model_intern_string(model, buffer_view(&name)),
				     symbol.binding };
	location_id id = model_intern_location(
		model, (struct location_key){ address - bias, code->object->id, GENERATION_DATA });

	model_location(model, id)->names = (struct names){
		.vaddr = address - bias,
		.has_vaddr = true,
		.function = model_intern_function(model, variable),
		.level = NAMES_FULL,
	};
	return id;
}

/* Data follows its code, and constants may come before it. */
static location_id find_variable(struct variable_namer *namer, const struct space *space,
				 uint64_t address)
{
	const struct mapping *below = NULL, *above = NULL;

	space_for_each(mapping, space) {
		if (!mapping->executable || mapping->object->identity.kind != OBJECT_FILE)
			continue;
		*(mapping->start <= address ? &below : &above) = mapping;
		if (above)
			break;
	}
	return find_beside(namer, below, address) ?: find_beside(namer, above, address);
}

static frame_id find_target(struct variable_namer *namer, const struct record *record,
			    const struct space *space, uint64_t address)
{
	struct model *model = namer->binaries->model;
	const struct space *kernel = &record->machine->kernel;
	struct frame frame = { address, .mode = MODE_USER };

	/* The kernel's variables are named as its functions are, if its mapping reaches them. */
	if (space_find(kernel, address))
		return model_resolve(model, kernel, (struct frame){ address, .mode = MODE_KERNEL });
	frame.location = find_variable(namer, space, address);
	return frame.location ? model_intern_frame(model, frame) :
				model_resolve(model, space, frame);
}

void variable_namer_apply(struct variable_namer *namer, struct record *record)
{
	struct model *model = namer->binaries->model;
	struct value value;

	/* The target of a branch is code. */
	if ((record->sample.flags & SAMPLE_FLAG_BRANCH) ||
	    !field_read(&namer->address, model, record, &value) || !form_is_number(value.form)) {
		namer->was_missed = true;
		return;
	}
	namer->was_found = true;
	if (epoch_has_changed(&namer->epoch, model->epoch))
		table_deinit(&namer->known);

	const struct space *space = model_space(model, record->machine, record->thread, MODE_USER);
	const uint64_t key[] = { space->stamp, value.number.bits };
	uint32_t row = table_intern(&namer->known, &key);

	if (!namer->known.rows[row].frame)
		namer->known.rows[row].frame = find_target(namer, record, space, key[1]);
	record->sample.target = namer->known.rows[row].frame;
	record->sample.fields |= BIT(SAMPLE_TARGET);
}

struct error *variable_namer_finish(struct variable_namer *namer)
{
	if (namer->was_found || !namer->was_missed)
		return NULL;
	TRY(field_check_known(&namer->address, namer->binaries->model));
	return error_new("no sample has an address in %s%s", namer->address.name,
			 strcmp(namer->address.name, "addr") ? "" : "; record with -d");
}
