/* From an argument as it was typed to the fetch that reads it at a site. */
#include "lib/probe/values.h"

#include <inttypes.h>

#include "lib/probe/location.h"
#include "lib/probe/types.h"

/*
 * Steps within the variable only add to `offset`, since its parts may lie in different places. It
 * is located at the first pointer that is followed, or at the end.
 */
struct path {
	const struct site *site;
	const struct variable *variable; /* NULL once `storage` is known */
	struct storage storage;
	uint64_t offset;

	Dwarf_Die type;
	bool is_void;
	unsigned int dimension; /* how many of an array's have been indexed */
	uint8_t bit_offset, bit_width;
};

static uint8_t word_size(const struct site *site)
{
	return site->image->probing->arch->word_size;
}

static bool is_array(struct path *path)
{
	return !path->is_void && dwarf_tag(&path->type) == DW_TAG_array_type;
}

static bool is_pointer(struct path *path)
{
	return !path->is_void && type_is_pointer(&path->type);
}

static struct error *with_ranges(const struct path *path, struct error *cause)
{
	AUTO_BUFFER struct buffer ranges = {};
	bool any = variable_print_ranges(path->site, path->variable, path->offset, &ranges);
	struct error *error = error_new("at %s it is %s; it is available %s%s",
					site_label(path->site), cause->message,
					any ? "at " : "nowhere in this function",
					any ? buffer_string(&ranges) : "");

	error_free(cause);
	return error;
}

/* Moves `offset` into the storage, for a value of that size. */
static struct error *settle(struct path *path, uint64_t size)
{
	if (path->variable) {
		struct error *error = variable_locate(path->site, path->variable, path->offset,
						      size, &path->storage);

		if (error)
			return with_ranges(path, error);
	} else if (path->storage.in_memory) {
		path->storage.addend = (int64_t)((uint64_t)path->storage.addend + path->offset);
	} else if (path->offset >= 8) {
		return error_new("it is not in the register");
	} else {
		path->storage.byte = (uint8_t)path->offset;
	}
	path->offset = 0;
	return NULL;
}

static struct error *follow_pointer(struct path *path)
{
	TRY(settle(path, word_size(path->site)));
	if (path->storage.in_memory) {
		TRY(fetch_add_load(&path->storage.fetch, path->storage.addend));
		path->storage.addend = 0;
	}
	path->variable = NULL;
	path->storage.in_memory = true;
	path->is_void = !type_of(&path->type, &path->type);
	return NULL;
}

/* The size of what indexing an array gives. */
static uint64_t stride(struct path *path)
{
	Dwarf_Die item;
	uint64_t size = type_of(&path->type, &item) ? type_size(&item) : 0, length;

	for (unsigned int i = path->dimension + 1; type_array_length(&path->type, i, &length); i++)
		size *= length;
	return size;
}

static struct error *take_index(struct path *path, int64_t index)
{
	uint64_t size, length = 0;

	if (is_array(path)) {
		size = stride(path);
		type_array_length(&path->type, path->dimension, &length);
		/* An array of one at the end of a structure often stands for a longer one. */
		if (length > 1 && (uint64_t)index >= length)
			return error_new("the array has only %" PRIu64 " items", length);
		if (!type_array_length(&path->type, ++path->dimension, &length)) {
			path->is_void = !type_of(&path->type, &path->type);
			path->dimension = 0;
		}
	} else if (is_pointer(path)) {
		TRY(follow_pointer(path));
		size = path->is_void ? 0 : type_size(&path->type);
	} else {
		return error_new("[] needs an array or a pointer");
	}
	if (!size && index)
		return error_new("the size of an item is not known");
	path->offset += (uint64_t)index * size;
	return NULL;
}

static struct error *take_member(struct path *path, const char *name)
{
	struct member member;

	if (is_pointer(path))
		return error_new("'%s' comes after a pointer: write ->%s", name, name);
	if (path->is_void || !type_is_record(&path->type))
		return error_new("no such member '%s': what comes before it is no structure", name);
	TRY(type_find_member(path->site->image, &path->type, name, &member));

	uint64_t container = type_to_value_type(&member.type).size * 8;
	uint64_t within = member.bit_width ? member.bit_offset % container : 0;

	/* Only in a packed structure does a bit field cross its container's border. */
	if (within + member.bit_width > container)
		within = member.bit_offset % 8;
	path->type = member.type;
	path->offset += (member.bit_offset - within) / 8;
	path->bit_offset = (uint8_t)within;
	path->bit_width = member.bit_width;
	return NULL;
}

static struct error *take_step(struct path *path, const struct step *step)
{
	bool is_reference = is_pointer(path) && dwarf_tag(&path->type) != DW_TAG_pointer_type;

	if (is_reference)
		TRY(follow_pointer(path));
	if (step->kind == STEP_INDEX)
		return take_index(path, step->index);
	if (step->kind == STEP_ARROW && (is_pointer(path) || is_array(path)))
		TRY(take_index(path, 0));
	else if (step->kind == STEP_ARROW && !is_reference && !path->is_void &&
		 type_is_record(&path->type))
		return error_new("'%s' comes after a structure: write .%s", step->member,
				 step->member);
	return take_member(path, step->member);
}

/* An array of characters is a string, and one of numbers gives as many as fit. */
static struct value_type array_type(struct path *path)
{
	struct value_type type = { VALUE_HEX, word_size(path->site), .implied = true };
	uint64_t length = 0;
	Dwarf_Die item;

	if (!type_of(&path->type, &item) || stride(path) != type_size(&item))
		return type;
	if (type_is_character(&item))
		return (struct value_type){ VALUE_STRING, .implied = true };
	if (type_is_integer(&item) && type_array_length(&path->type, path->dimension, &length)) {
		type = type_to_value_type(&item);
		type.items = (uint8_t)min(length, FETCH_ITEMS_MAX);
	}
	return type;
}

static struct value_type own_type(struct path *path)
{
	if (path->is_void)
		return (struct value_type){ VALUE_HEX, word_size(path->site), .implied = true };
	if (is_array(path))
		return array_type(path);

	struct value_type type = type_to_value_type(&path->type);

	type.bit_width = path->bit_width;
	type.bit_offset = path->bit_offset;
	while (type.size < 8 && type.bit_offset + type.bit_width > type.size * 8)
		type.size *= 2;
	return type;
}

static struct value_type apply_cast(struct value_type type, const struct value_type *cast)
{
	type.in_user = cast->in_user;
	if (!cast->kind)
		return type;
	if (cast->kind == VALUE_STRING || cast->bit_width || (cast->size && !type.bit_width))
		return *cast;
	type.kind = cast->kind;
	type.implied = false;
	type.size = type.size ?: 1;
	type.items = cast->items ?: type.items;
	return type;
}

static bool needs_memory(const struct value_type *type)
{
	return type->kind == VALUE_STRING || type->items;
}

/* The value is in a register or is a constant, perhaps as one of several. */
static struct error *finish_value(const struct path *path, struct fetch *fetch)
{
	const struct storage *storage = &path->storage;
	struct value_type *type = &fetch->type;
	bool is_constant = fetch->base == FETCH_CONSTANT && !fetch->load_count;
	bool is_address = (fetch->base == FETCH_IN_FILE || fetch->base == FETCH_SYMBOL) &&
			  !fetch->load_count;

	if (needs_memory(type))
		return error_new("it is not in memory at %s", site_label(path->site));
	if (is_constant) {
		fetch->value = (fetch->value + (uint64_t)storage->addend) >> storage->byte * 8;
	} else if (storage->addend || is_address) {
		return with_ranges(path, error_new("optimized out, being computed and not stored"));
	} else if (storage->byte || (storage->bits && storage->bits < type->size * 8)) {
		if (storage->bits && storage->bits < type->size * 8 && type->kind == VALUE_SIGNED)
			type->kind = VALUE_UNSIGNED; /* the mask has cleared the sign */
		if (!type->bit_width)
			type->bit_width = min(type->size * 8, storage->bits ?: 64);
		if (storage->byte * 8 + type->bit_offset + type->bit_width > 64)
			return error_new("the cast is wider than the value");
		type->bit_offset += storage->byte * 8;
		type->size = storage->byte ? 8 : type->size;
	}
	return NULL;
}

static struct error *finish(struct path *path, const struct value_type *cast, struct fetch *fetch)
{
	struct value_type own = own_type(path), type = apply_cast(own, cast);

	if (needs_memory(&type) && is_pointer(path))
		TRY(follow_pointer(path));
	else if (type.kind == VALUE_STRING && !is_array(path))
		return error_new("a string needs a pointer or an array");
	TRY(settle(path, own.size ?: 1));
	*fetch = path->storage.fetch;
	fetch->type = type;
	if (!path->storage.in_memory)
		return finish_value(path, fetch);
	TRY(fetch_add_load(fetch, path->storage.addend));
	fetch->loads[fetch->load_count - 1].in_user = type.in_user && type.kind != VALUE_STRING;
	return NULL;
}

struct error *value_of_variable(const struct site *site, const struct variable *variable,
				const struct argument *argument, struct fetch *fetch)
{
	struct path path = { site, variable, .storage.fetch.base = FETCH_RETVAL };
	Dwarf_Die typed = variable ? variable->die : site->function;

	path.is_void = !type_of(&typed, &path.type);
	if (!variable && !path.is_void && type_is_float(&path.type))
		return error_new("in a floating-point register, which probes cannot read");
	vector_for_each(step, &argument->steps)
		TRY(take_step(&path, step));
	return finish(&path, &argument->cast, fetch);
}

static struct error *resolve_base(const struct site *site, struct fetch *fetch)
{
	const struct arch_probing *probing = site->image->probing;
	const struct arch *arch = probing->arch;

	if (fetch->base == FETCH_STACK) {
		fetch->loads[0].offset += (int64_t)(fetch->value * arch->word_size);
		fetch->name = arch->registers[arch->sp].name;
		fetch->base = FETCH_REGISTER;
	} else if (fetch->base == FETCH_ARGUMENT) {
		fetch->name = arch_argument_register(probing, fetch->value - 1);
		fetch->base = FETCH_REGISTER;
		if (!fetch->name)
			return error_new("%s passes that argument on the stack: use $stackN",
					 arch->name);
	} else if (fetch->base == FETCH_SYMBOL && site->image->kind == IMAGE_USER) {
		const struct symbol *symbol = image_symbol(site->image, fetch->name).first;
		struct storage storage = {};

		if (!symbol)
			return error_new("%s has no symbol '%s'", site->image->name, fetch->name);
		TRY(storage_at_address(site, symbol->start, &storage));
		fetch->base = FETCH_IN_FILE;
		fetch->value = storage.fetch.value;
	}
	if (fetch->base != FETCH_REGISTER || arch_saved_register(probing, fetch->name))
		return NULL;

	AUTO_BUFFER struct buffer names = {};

	for (const struct saved_register *row = probing->pt_regs; row->name; row++)
		buffer_printf(&names, " %%%s", row->name);
	return error_new("no such register: %s has%s", arch->name, buffer_string(&names));
}

struct error *value_of_fetch(const struct site *site, const struct value_type *cast,
			     struct fetch *fetch)
{
	bool is_operand = fetch->type.kind; /* a marker's, whose value is the pointer */

	TRY(resolve_base(site, fetch));
	if (fetch->base == FETCH_COMM) {
		fetch->type = (struct value_type){ VALUE_STRING };
		return NULL;
	}
	fetch->type.size = fetch->type.size ?: word_size(site);
	fetch->type = apply_cast(fetch->type, cast);
	if (needs_memory(&fetch->type) && (is_operand || !fetch->load_count))
		TRY(fetch_add_load(fetch, 0));
	if (fetch->load_count && fetch->type.kind != VALUE_STRING)
		fetch->loads[fetch->load_count - 1].in_user |= cast->in_user;
	return NULL;
}
