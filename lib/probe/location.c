/* Where a variable is at a site: DWARF's location expressions, reduced to fetches. */
#include "lib/probe/location.h"

#include <inttypes.h>

#include "lib/probe/lines.h"
#include "lib/probe/scan.h"
#include "lib/probe/types.h"

struct expression {
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
};

static struct error *evaluate(const struct site *site, struct expression *expression,
			      bool is_frame_base, struct storage *storage);

static struct error *optimized_out(void)
{
	return error_new("optimized out");
}

static struct error *computed(void)
{
	return error_new("optimized out, being computed and not stored");
}

static bool expression_at(Dwarf_Die die, unsigned int name, uint64_t address,
			  struct expression *found)
{
	return dwarf_attr(&die, name, &found->attribute) &&
	       dwarf_getlocation_addr(&found->attribute, address, &found->operations, &found->count,
				      1) > 0 &&
	       found->count;
}

static bool is_at_entry(const struct site *site)
{
	Dwarf_Die function = site->function;
	uint64_t entry;

	return site->has_dwarf && die_entry(&function, &entry) && entry == site->address;
}

static struct error *start_at_register(const struct site *site, uint64_t number, uint64_t addend,
				       struct storage *storage)
{
	const struct arch *arch = site->image->probing->arch;

	if (number >= arch->register_count || !arch->registers[number].name)
		return error_new(
			"in a floating-point or vector register, which probes cannot read");
	*storage = (struct storage){ { FETCH_REGISTER, arch->registers[number].name },
				     (int64_t)addend };
	return NULL;
}

static struct storage constant(uint64_t value)
{
	return (struct storage){ .fetch = { FETCH_CONSTANT, .value = value } };
}

struct error *storage_at_address(const struct site *site, uint64_t address, struct storage *storage)
{
	struct symbol symbol;
	uint64_t offset;

	/* The kernel adds it to where the probed code's segment would have the file start. */
	if (site->image->kind == IMAGE_USER &&
	    binary_offset(site->image->binary, site->address, &offset))
		*storage = (struct storage){ { FETCH_IN_FILE,
					       .value = address - site->address + offset } };
	else if (symtab_find(site->image->symbols, address, &symbol))
		*storage = (struct storage){ { FETCH_SYMBOL, symbol.name },
					     (int64_t)(address - symbol.start) };
	else
		return error_new("at an address that has no symbol");
	storage->in_memory = true;
	return NULL;
}

static struct error *start_at_frame(const struct site *site, struct storage *storage)
{
	uint64_t number;
	int64_t offset;

	if (!image_frame_rule(site->image, site->address, &number, &offset))
		return error_new("on the stack, and the call-frame information does not say where");
	return start_at_register(site, number, (uint64_t)offset, storage);
}

static struct error *start_at_frame_base(const struct site *site, uint64_t offset,
					 struct storage *storage)
{
	struct expression base;

	if (!expression_at(site->function, DW_AT_frame_base, site->address, &base))
		return error_new("on the stack, and the function has no frame base here");
	TRY(evaluate(site, &base, true, storage));
	storage->addend = (int64_t)((uint64_t)storage->addend + offset);
	return NULL;
}

static bool read_constant(const Dwarf_Op *operation, uint64_t *value)
{
	uint8_t atom = operation->atom;
	bool is_literal = atom >= DW_OP_lit0 && atom <= DW_OP_lit31;

	*value = is_literal ? (uint64_t)(atom - DW_OP_lit0) : operation->number;
	return is_literal || (atom >= DW_OP_const1u && atom <= DW_OP_consts);
}

static struct error *constant_from_block(const Dwarf_Block *block, struct storage *storage)
{
	uint8_t bytes[8] = {};

	if (block->length > sizeof(bytes))
		return computed();
	memcpy(bytes, block->data, block->length);
	*storage = constant(load_le64(bytes));
	return NULL;
}

/* The first operation, which puts something on the stack or names a register. */
static struct error *start(const struct site *site, struct expression *expression,
			   bool is_frame_base, struct storage *storage)
{
	const Dwarf_Op *first = expression->operations;
	Dwarf_Attribute nested;
	Dwarf_Block block;
	uint64_t value;

	if (read_constant(first, &value)) {
		*storage = constant(value);
		return NULL;
	}
	switch (first->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
		return start_at_register(site, first->atom - DW_OP_reg0, 0, storage);
	case DW_OP_breg0 ... DW_OP_breg31:
		return start_at_register(site, first->atom - DW_OP_breg0, first->number, storage);
	case DW_OP_regx:
	case DW_OP_bregx: return start_at_register(site, first->number, first->number2, storage);
	case DW_OP_fbreg:
		return is_frame_base ? computed() :
				       start_at_frame_base(site, first->number, storage);
	case DW_OP_call_frame_cfa: return start_at_frame(site, storage);
	case DW_OP_addr:
		return first->number ? storage_at_address(site, first->number, storage) :
				       optimized_out();
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		if (dwarf_getlocation_attr(&expression->attribute, first, &nested) ||
		    dwarf_formaddr(&nested, &value))
			return computed();
		return storage_at_address(site, value, storage);
	case DW_OP_implicit_value:
		if (dwarf_getlocation_implicit_value(&expression->attribute, first, &block))
			return computed();
		return constant_from_block(&block, storage);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value: return optimized_out();
	default: return computed();
	}
}

/* How many low bits a mask or a conversion to an unsigned type keeps; 0 for other operations. */
static uint8_t bits_kept(struct expression *expression, const Dwarf_Op *at, const Dwarf_Op *end)
{
	uint64_t number;
	Dwarf_Die type;

	if (at + 1 < end && read_constant(at, &number) && at[1].atom == DW_OP_and)
		return number & (number + 1) ? 0 : (uint8_t)__builtin_popcountll(number);
	if (at->atom != DW_OP_convert || dwarf_getlocation_die(&expression->attribute, at, &type))
		return 0;

	/* Only LLVM's name for the type tells of a single bit. */
	const char *name = dwarf_diename(&type) ?: "";

	return scan_literal(&name, "DW_ATE_unsigned_") && text_scan_integer(&name, &number) ?
		       (uint8_t)min(number, 64) :
		       0;
}

static uint8_t bytes_shifted_out(const Dwarf_Op *at, const Dwarf_Op *end)
{
	uint64_t bits;

	return at + 1 < end && read_constant(at, &bits) && at[1].atom == DW_OP_shr && bits < 64 &&
			       bits % 8 == 0 ?
		       (uint8_t)(bits / 8) :
		       0;
}

/* A load or an addition. `*at` ends at its last operation. */
static struct error *apply(const Dwarf_Op **at, const Dwarf_Op *end, struct storage *storage)
{
	const Dwarf_Op *first = *at;
	uint64_t term = first->number;

	if (first->atom == DW_OP_deref) {
		TRY(fetch_add_load(&storage->fetch, storage->addend));
		storage->addend = 0;
		return NULL;
	}
	if (first->atom != DW_OP_plus_uconst) {
		if (++*at == end || !read_constant(first, &term) ||
		    (first[1].atom != DW_OP_plus && first[1].atom != DW_OP_minus))
			return computed();
		term = first[1].atom == DW_OP_plus ? term : -term;
	}
	storage->addend = (int64_t)((uint64_t)storage->addend + term);
	return NULL;
}

static struct error *evaluate(const struct site *site, struct expression *expression,
			      bool is_frame_base, struct storage *storage)
{
	const Dwarf_Op *at = expression->operations, *end = at + expression->count;

	if (end[-1].atom == DW_OP_form_tls_address || end[-1].atom == DW_OP_GNU_push_tls_address)
		return error_new("thread-local, which probes cannot read");
	TRY(start(site, expression, is_frame_base, storage));
	storage->in_memory = (at->atom < DW_OP_reg0 || at->atom > DW_OP_reg31) &&
			     at->atom != DW_OP_regx && at->atom != DW_OP_implicit_value;
	while (++at < end) {
		uint8_t bits = bits_kept(expression, at, end), bytes = bytes_shifted_out(at, end);
		bool is_value = end[-1].atom == DW_OP_stack_value;

		if (bits && !storage->addend && is_value) {
			storage->bits = min(storage->bits ?: bits, bits);
			at += at->atom != DW_OP_convert;
		} else if (bytes && !storage->addend && !storage->bits && !storage->byte &&
			   is_value) {
			storage->byte = bytes;
			at++;
		} else if (at->atom == DW_OP_stack_value) {
			storage->in_memory = false;
		} else if (at->atom != DW_OP_GNU_uninit) {
			TRY(storage->bits || storage->byte ? computed() : apply(&at, end, storage));
		}
	}
	return NULL;
}

/* Narrows an expression to the piece that holds the bytes, and `*offset` to within that. */
static struct error *choose_piece(struct expression *expression, uint64_t *offset, uint64_t size)
{
	Dwarf_Op *first = expression->operations, *end = first + expression->count;

	if (end[-1].atom != DW_OP_piece)
		return NULL;
	for (Dwarf_Op *at = first; at < end; at++) {
		if (at->atom != DW_OP_piece)
			continue;
		if (*offset < at->number) {
			expression->operations = first;
			expression->count = (size_t)(at - first);
			if (size > at->number - *offset)
				return error_new("in several pieces, which only its members can be "
						 "read from");
			return at > first ? NULL : optimized_out();
		}
		*offset -= at->number;
		first = at + 1;
	}
	return optimized_out();
}

/* The register in which the calling convention passes a parameter, where that is plain to see. */
static const char *passing_register(const struct site *site, const struct variable *parameter)
{
	Dwarf_Die function = site->function, wanted = parameter->die, type;
	uint64_t index = 0;
	struct symbol symbol;

	/* The compiler is free to call clones and static functions in other ways. */
	if (site->instance.addr != function.addr ||
	    !dwarf_hasattr_integrate(&function, DW_AT_external) ||
	    !symtab_find(site->image->symbols, site->address, &symbol) ||
	    strchr(symbol.name, '.') || (type_of(&function, &type) && type_is_record(&type)))
		return NULL;
	die_follow(&function, DW_AT_abstract_origin, &function); /* which has them all, in order */
	die_for_each_child(die, &function) {
		if (dwarf_tag(&die) != DW_TAG_formal_parameter)
			continue;
		if (!type_of(&die, &type) || !type_is_integer(&type))
			return NULL;
		if (die_origin(&die).addr == die_origin(&wanted).addr)
			return arch_argument_register(site->image->probing, index);
		index++;
	}
	return NULL;
}

static bool as_passed(const struct site *site, const struct variable *variable,
		      struct storage *storage)
{
	*storage = (struct storage){ { FETCH_REGISTER, passing_register(site, variable) } };
	return storage->fetch.name;
}

/*
 * A place in the frame is given for all of a function, but at its entry there is no frame yet. Only
 * what the caller put on the stack is there, and the other parameters are still in registers.
 */
static struct error *locate_at_entry(const struct site *site, const struct variable *variable,
				     struct expression *expression, struct storage *storage)
{
	struct site body = *site;
	struct storage frame = {};

	body.address = function_body(&body.function);
	TRY(evaluate(&body, expression, false, storage));
	TRY(start_at_frame(&body, &frame));

	int64_t above = storage->addend - frame.addend;

	if (storage->fetch.name == frame.fetch.name && !storage->fetch.load_count && above >= 0) {
		TRY(start_at_frame(site, storage));
		storage->addend += above;
		storage->in_memory = true;
		return NULL;
	}
	return as_passed(site, variable, storage) ? NULL : error_new("not stored yet");
}

static struct error *locate_constant(Dwarf_Attribute *attribute, struct storage *storage)
{
	Dwarf_Block block;
	Dwarf_Word value;

	if (!dwarf_formblock(attribute, &block))
		return constant_from_block(&block, storage);
	if (dwarf_formudata(attribute, &value))
		return computed();
	*storage = constant(value);
	return NULL;
}

static bool is_list(Dwarf_Attribute *attribute)
{
	Dwarf_Block block;

	return dwarf_formblock(attribute, &block);
}

static bool first_of_list(Dwarf_Die die, struct expression *found)
{
	Dwarf_Addr base, start, end;

	return dwarf_attr(&die, DW_AT_location, &found->attribute) &&
	       dwarf_getlocations(&found->attribute, 0, &base, &start, &end, &found->operations,
				  &found->count) > 0 &&
	       found->count;
}

static bool is_in_frame(const struct expression *expression)
{
	const Dwarf_Op *first = expression->operations;

	return first->atom == DW_OP_fbreg ||
	       (first->atom >= DW_OP_breg0 && first->atom <= DW_OP_breg31 && first->number);
}

/* A list may start only after the prologue, or in the kernel after the call for ftrace. */
static struct error *locate_before_list(const struct site *site, const struct variable *variable,
					uint64_t *offset, uint64_t size, struct storage *storage)
{
	struct expression expression;

	if (!variable->is_parameter || !is_at_entry(site) ||
	    site->instance.addr != site->function.addr)
		return optimized_out();
	if (as_passed(site, variable, storage))
		return NULL;
	if (!first_of_list(variable->die, &expression))
		return optimized_out();
	TRY(choose_piece(&expression, offset, size));
	return expression.operations->atom == DW_OP_fbreg ?
		       locate_at_entry(site, variable, &expression, storage) :
		       optimized_out();
}

static struct error *locate_piece(const struct site *site, const struct variable *variable,
				  uint64_t *offset, uint64_t size, struct storage *storage)
{
	Dwarf_Die die = variable->die;
	struct expression expression;

	if (!expression_at(die, DW_AT_location, site->address, &expression))
		return dwarf_attr_integrate(&die, DW_AT_const_value, &expression.attribute) ?
			       locate_constant(&expression.attribute, storage) :
			       locate_before_list(site, variable, offset, size, storage);
	TRY(choose_piece(&expression, offset, size));
	if (is_in_frame(&expression) && !is_list(&expression.attribute) && is_at_entry(site))
		return locate_at_entry(site, variable, &expression, storage);
	return evaluate(site, &expression, false, storage);
}

struct error *variable_locate(const struct site *site, const struct variable *variable,
			      uint64_t offset, uint64_t size, struct storage *storage)
{
	TRY(locate_piece(site, variable, &offset, size, storage));
	if (storage->in_memory) {
		storage->addend = (int64_t)((uint64_t)storage->addend + offset);
		return NULL;
	}
	if (offset >= 8 || storage->byte + offset + size > 8)
		return optimized_out();
	storage->byte += (uint8_t)offset;
	return NULL;
}

bool variable_is_readable(const struct site *site, const struct variable *variable, uint64_t offset)
{
	struct storage storage = {};
	struct error *error = variable_locate(site, variable, offset, 1, &storage);
	bool is_found = !error;

	error_free(error);
	return is_found && (storage.in_memory || !storage.addend);
}

static bool can_read_at(struct site site, const struct variable *variable, uint64_t offset,
			uint64_t address)
{
	site.address = address;
	return variable_is_readable(&site, variable, offset);
}

static void find_ranges(const struct site *site, const struct variable *variable, uint64_t offset,
			struct ranges *found)
{
	Dwarf_Die die = variable->die, function = site->function;
	Dwarf_Die scope = variable->is_global ? function : variable->scope;
	struct expression expression;
	Dwarf_Addr base, start, end;
	uint64_t entry = 0;

	if (dwarf_attr(&die, DW_AT_location, &expression.attribute) &&
	    is_list(&expression.attribute)) {
		for (ptrdiff_t at = 0;
		     (at = dwarf_getlocations(&expression.attribute, at, &base, &start, &end,
					      &expression.operations, &expression.count)) > 0;)
			if (start < end && can_read_at(*site, variable, offset, start))
				vector_push(found, (struct range){ start, end });
		return;
	}
	site_function(site, &entry);
	for (ptrdiff_t at = 0; (at = dwarf_ranges(&scope, at, &base, &start, &end)) > 0;) {
		if (start == entry && !can_read_at(*site, variable, offset, start))
			start = function_body(&function);
		if (start < end && can_read_at(*site, variable, offset, start))
			vector_push(found, (struct range){ start, end });
	}
}

bool variable_print_ranges(const struct site *site, const struct variable *variable,
			   uint64_t offset, struct buffer *out)
{
	struct ranges ranges = {};
	uint64_t entry;

	find_ranges(site, variable, offset, &ranges);
	ranges_sort(&ranges);
	buffer_printf(out, "%s+[", site_function(site, &entry));
	for (size_t i = 0; i < ranges.count;) {
		const char *comma = i ? "," : "";
		struct range range = ranges.items[i];

		for (; i < ranges.count && ranges.items[i].start <= range.end; i++)
			range.end = max(range.end, ranges.items[i].end);
		buffer_printf(out, "%s%" PRId64 "-%" PRId64, comma, (int64_t)(range.start - entry),
			      (int64_t)(range.end - entry));
	}
	buffer_put_byte(out, ']');

	bool any = ranges.count;

	vector_deinit(&ranges);
	return any;
}
