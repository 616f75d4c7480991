/* How a probe gets at a value, as tracefs writes it. */
#include "lib/probe/fetch.h"

#include <inttypes.h>

#include "lib/probe/scan.h"

struct error *fetch_add_load(struct fetch *fetch, int64_t offset)
{
	if (fetch->load_count == FETCH_LOADS_MAX)
		return error_new("it takes more than %d loads to reach", FETCH_LOADS_MAX);
	fetch->loads[fetch->load_count++] = (struct fetch_load){ .offset = offset };
	return NULL;
}

/* What follows an @: an address, + and a file offset, or a symbol and perhaps an offset. */
static struct error *parse_memory(const char **at, struct strings *arena, struct fetch *fetch)
{
	int64_t offset = 0;

	fetch->base = scan_literal(at, "+") ? FETCH_IN_FILE : FETCH_CONSTANT;
	if (!text_scan_integer(at, &fetch->value)) {
		if (fetch->base == FETCH_IN_FILE || !(fetch->name = scan_name(at, ".", arena)))
			return error_new("@ needs an address or a symbol");
		fetch->base = FETCH_SYMBOL;
		scan_signed(at, &offset);
	}
	return fetch_add_load(fetch, offset);
}

static struct error *parse_base(const char **at, struct strings *arena, struct fetch *fetch)
{
	int64_t number;

	if (scan_literal(at, "@"))
		return parse_memory(at, arena, fetch);
	if (scan_literal(at, "%")) {
		fetch->base = FETCH_REGISTER;
		fetch->name = scan_name(at, "", arena);
		return fetch->name ? NULL : error_new("%% needs the name of a register");
	}
	if (scan_literal(at, "\\")) {
		if (!scan_signed(at, &number))
			return error_new("\\ needs a number");
		fetch->base = FETCH_CONSTANT;
		fetch->value = (uint64_t)number;
	} else if (scan_literal(at, "$retval")) {
		fetch->base = FETCH_RETVAL;
	} else if (scan_literal(at, "$comm")) {
		fetch->base = FETCH_COMM;
	} else if (scan_literal(at, "$stack")) {
		fetch->base = FETCH_STACK;
		if (text_scan_integer(at, &fetch->value))
			return fetch_add_load(fetch, 0);
	} else if (scan_literal(at, "$arg") && text_scan_integer(at, &fetch->value) &&
		   fetch->value) {
		fetch->base = FETCH_ARGUMENT;
	} else {
		return error_new("expected a variable, %%REGISTER, @SYMBOL, \\NUMBER, $params, "
				 "$vars, $retval, $argN, $stackN or $comm");
	}
	return NULL;
}

struct error *fetch_parse(const char **at, struct strings *arena, struct fetch *fetch)
{
	struct fetch outer = {}; /* its loads are written outermost first */

	for (int sign; (sign = (unsigned char)**at) == '+' || sign == '-';) {
		uint64_t offset;

		++*at;

		bool in_user = scan_literal(at, "u");

		if (!text_scan_integer(at, &offset) || !scan_literal(at, "("))
			return error_new("a load is written +OFFSET(ADDRESS)");
		TRY(fetch_add_load(&outer, (int64_t)(sign == '-' ? -offset : offset)));
		outer.loads[outer.load_count - 1].in_user = in_user;
	}
	*fetch = (struct fetch){};
	TRY(parse_base(at, arena, fetch));
	if (fetch->base == FETCH_COMM && outer.load_count)
		return error_new("$comm is no address");
	while (outer.load_count--) {
		if (!scan_literal(at, ")"))
			return error_new("a ) is missing");
		TRY(fetch_add_load(fetch, 0));
		fetch->loads[fetch->load_count - 1] = outer.loads[outer.load_count];
	}
	return NULL;
}

static bool is_width(uint64_t bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

static struct error *parse_bit_field(const char **at, struct value_type *type)
{
	uint64_t width, offset, bits;

	if (!text_scan_integer(at, &width) || !scan_literal(at, "@") ||
	    !text_scan_integer(at, &offset) || !scan_literal(at, "/") ||
	    !text_scan_integer(at, &bits) || !is_width(bits) || !width || width > bits ||
	    offset > bits - width)
		return error_new("a bit field is written bWIDTH@OFFSET/SIZE, and lies within a "
				 "SIZE of 8, 16, 32 or 64 bits");
	*type = (struct value_type){ VALUE_UNSIGNED, bits / 8, width, offset };
	return NULL;
}

struct error *value_type_parse(const char **at, struct value_type *type)
{
	uint64_t bits = 0, items;

	*type = (struct value_type){ .kind = VALUE_STRING, .in_user = scan_literal(at, "ustring") };
	if (type->in_user || scan_literal(at, "string"))
		return NULL;
	if (scan_literal(at, "b"))
		return parse_bit_field(at, type);
	type->kind = scan_literal(at, "u") ? VALUE_UNSIGNED :
		     scan_literal(at, "s") ? VALUE_SIGNED :
		     scan_literal(at, "x") ? VALUE_HEX :
					     VALUE_ANY;
	if (!type->kind || (text_scan_integer(at, &bits) && !is_width(bits)) ||
	    (**at && !strchr("[@", **at)))
		return error_new("a type is string, ustring, a bit field, or u, s or x with 8, 16, "
				 "32 or 64 after it");
	type->size = bits / 8;
	if (!scan_literal(at, "["))
		return NULL;
	if (!text_scan_integer(at, &items) || !scan_literal(at, "]") || !items ||
	    items > FETCH_ITEMS_MAX)
		return error_new("an array has 1 to %d items", FETCH_ITEMS_MAX);
	type->items = items;
	return NULL;
}

void value_type_print(const struct value_type *type, struct buffer *out)
{
	/* As in perf, what is not known to be signed shows in hexadecimal. */
	int letter = type->kind == VALUE_SIGNED			    ? 's' :
		     type->kind == VALUE_UNSIGNED && !type->implied ? 'u' :
								      'x';

	if (type->kind == VALUE_STRING)
		buffer_put_string(out, type->in_user ? ":ustring" : ":string");
	else if (type->bit_width)
		buffer_printf(out, ":b%u@%u/%u", type->bit_width, type->bit_offset, type->size * 8);
	else if (type->kind != VALUE_ANY)
		buffer_printf(out, ":%c%u", letter, type->size * 8);
	if (type->items)
		buffer_printf(out, "[%u]", type->items);
}

/* `offset` is that of the first load, which the forms with an @ include. */
static void print_base(const struct fetch *fetch, int64_t offset, struct buffer *out)
{
	if (fetch->base == FETCH_REGISTER)
		buffer_printf(out, "%%%s", fetch->name);
	else if (fetch->base == FETCH_RETVAL)
		buffer_put_string(out, "$retval");
	else if (fetch->base == FETCH_COMM)
		buffer_put_string(out, "$comm");
	else if (fetch->base == FETCH_SYMBOL)
		buffer_printf(out, "@%s%+" PRId64, fetch->name, offset);
	else if (!fetch->load_count)
		buffer_printf(out, "\\%" PRId64, (int64_t)fetch->value);
	else
		buffer_printf(out, "@%s0x%" PRIx64, fetch->base == FETCH_IN_FILE ? "+" : "",
			      fetch->value + (uint64_t)offset);
}

void fetch_print(const struct fetch *fetch, struct buffer *out)
{
	bool base_loads = fetch->base != FETCH_REGISTER && fetch->base != FETCH_RETVAL;
	size_t wrapped = fetch->load_count - (base_loads && fetch->load_count);

	for (size_t i = 1; i <= wrapped; i++) {
		const struct fetch_load *load = &fetch->loads[fetch->load_count - i];
		uint64_t offset = (uint64_t)load->offset;

		buffer_printf(out, "%c%s%" PRIu64 "(", load->offset < 0 ? '-' : '+',
			      load->in_user ? "u" : "", load->offset < 0 ? -offset : offset);
	}
	print_base(fetch, fetch->loads[0].offset, out);
	buffer_fill(out, ')', wrapped);
}
