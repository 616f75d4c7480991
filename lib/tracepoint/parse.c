/* Parses the arguments of a "print fmt", by C's rules for precedence and integer types. */
#include <ctype.h>

#include "lib/base/text.h"
#include "lib/tracepoint/argument.h"
#include "lib/tracepoint/format.h"

#define INT_TYPE ((struct integer_type){ 4, true })

struct parser {
	struct arguments *arguments;
	const char *at;
	unsigned int depth;
	bool failed;
};

/* The longer come first. A higher rank binds tighter. */
static const struct {
	char text[3];
	uint8_t rank;
	bool is_boolean;
} operators[] = {
	{ "||", 1, true }, { "&&", 2, true }, { "==", 6, true }, { "!=", 6, true },
	{ "<=", 7, true }, { ">=", 7, true }, { "<<", 8 },	 { ">>", 8 },
	{ "|", 3 },	   { "^", 4 },	      { "&", 5 },	 { "<", 7, true },
	{ ">", 7, true },  { "+", 9 },	      { "-", 9 },	 { "*", 10 },
	{ "/", 10 },	   { "%", 10 },
};

/* The kernel's helpers. The names of some also occur with "rel_" in them. */
static const struct {
	const char *name;
	enum term_kind kind;
	uint8_t operand_count; /* if 0, it takes the name of a field */
} functions[] = {
	{ "__get_str", TERM_ARRAY },
	{ "__get_dynamic_array", TERM_ARRAY },
	{ "__get_sockaddr", TERM_ARRAY },
	{ "__get_dynamic_array_len", TERM_LENGTH },
	{ "__get_bitmask", TERM_BITMASK },
	{ "__get_cpumask", TERM_BIT_LIST },
	{ "__print_flags", TERM_FLAGS, 2 },
	{ "__print_flags_u64", TERM_FLAGS, 2 },
	{ "__print_symbolic", TERM_SYMBOL, 1 },
	{ "__print_symbolic_u64", TERM_SYMBOL, 1 },
	{ "__print_hex", TERM_SPACED_HEX, 2 },
	{ "__print_hex_str", TERM_HEX, 2 },
	{ "__print_array", TERM_NUMBERS, 3 },
	{ "__builtin_expect", TERM_CAST, 2 },
};

/* Kernels before 4.1 leave these as names. */
static const char *const softirqs[] = {
	"HI_SOFTIRQ",	   "TIMER_SOFTIRQ",	   "NET_TX_SOFTIRQ",  "NET_RX_SOFTIRQ",
	"BLOCK_SOFTIRQ",   "BLOCK_IOPOLL_SOFTIRQ", "TASKLET_SOFTIRQ", "SCHED_SOFTIRQ",
	"HRTIMER_SOFTIRQ", "RCU_SOFTIRQ",
};

void arguments_init(struct arguments *arguments, const struct event *event,
		    const struct tracepoint_kernel *kernel)
{
	*arguments = (struct arguments){ event, *kernel };
	arguments->kernel.word_size = kernel->word_size == 4 ? 4 : 8;
	vector_push(&arguments->terms, (struct term){ .type = INT_TYPE });
}

void arguments_deinit(struct arguments *arguments)
{
	vector_deinit(&arguments->terms);
	vector_deinit(&arguments->labels);
	strings_deinit(&arguments->strings);
	table_deinit(&arguments->kernel_strings);
}

static bool skip(struct parser *parser, const char *text)
{
	parser->at += strspn(parser->at, " \t");
	if (parser->failed || strncmp(parser->at, text, strlen(text)) != 0)
		return false;
	parser->at += strlen(text);
	return true;
}

static void expect(struct parser *parser, const char *text)
{
	parser->failed |= !skip(parser, text);
}

static bool is_name_part(char c)
{
	return isalnum((uint8_t)c) || c == '_';
}

static struct bytes take_name(struct parser *parser)
{
	skip(parser, "");

	const char *start = parser->at;

	while (is_name_part(*parser->at))
		parser->at++;
	parser->failed |= parser->at == start;
	return bytes_of(start, (size_t)(parser->at - start));
}

static struct term term_at(const struct parser *parser, uint32_t index)
{
	return parser->arguments->terms.items[index];
}

/* Adds a term, or its value if that is the same for every payload. */
static uint32_t add(struct parser *parser, struct term term)
{
	struct arguments *arguments = parser->arguments;
	uint32_t index = (uint32_t)arguments->terms.count;
	bool is_constant = term.kind >= TERM_CAST && term.kind <= TERM_CHOICE && term.operands[0];

	for (size_t i = 0; i < ARRAY_SIZE(term.operands); i++) {
		struct term operand = term_at(parser, term.operands[i]);

		term.depth = (uint16_t)max(term.depth, operand.depth + 1);
		is_constant &= !term.operands[i] || operand.kind == TERM_CONSTANT;
	}
	parser->failed |= term.depth > ARGUMENT_DEPTH_MAX;
	if (parser->failed)
		return 0;
	vector_push(&arguments->terms, term);

	struct evaluation evaluation = { arguments };
	uint64_t value = is_constant ? argument_number(&evaluation, index) : 0;

	if (is_constant && !evaluation.failed && !evaluation.is_unknown)
		arguments->terms.items[index] = (struct term){ TERM_CONSTANT, term.type,
							       .number = value };
	return index;
}

static uint32_t add_constant(struct parser *parser, uint64_t value, struct integer_type type)
{
	return add(parser, (struct term){ TERM_CONSTANT, type, .number = value });
}

/* C's usual arithmetic conversions. */
static struct integer_type common_type(struct integer_type a, struct integer_type b)
{
	a = a.size < INT_TYPE.size ? INT_TYPE : a;
	b = b.size < INT_TYPE.size ? INT_TYPE : b;
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return (struct integer_type){ a.size, a.is_signed && b.is_signed };
}

static uint32_t add_operation(struct parser *parser, const char *text, bool is_boolean,
			      uint32_t left, uint32_t right)
{
	bool shifts = text[0] == text[1] && strchr("<>", text[0]);
	struct integer_type type = common_type(term_at(parser, left).type,
					       shifts ? INT_TYPE : term_at(parser, right).type);

	return add(parser, (struct term){ TERM_OPERATION, is_boolean ? INT_TYPE : type, type,
					  (uint16_t)OPERATOR(text[0], text[1]),
					  .operands = { left, right } });
}

bool argument_parse_string(const char **at, struct buffer *out)
{
	if (**at != '"')
		return false;
	for (; **at == '"'; *at += 1 + strspn(*at + 1, " \t")) {
		for (++*at; **at != '"'; ++*at) {
			bool is_escape = **at == '\\';
			char c = *(*at += is_escape);

			if (!c)
				return false;
			if (is_escape && strchr("ntr", c))
				c = c == 'n' ? '\n' : c == 't' ? '\t' : '\r';
			buffer_put_byte(out, (uint8_t)c);
		}
	}
	return true;
}

static uint32_t parse_string(struct parser *parser)
{
	AUTO_BUFFER struct buffer text = {};

	parser->failed |= !argument_parse_string(&parser->at, &text);
	return add(parser, (struct term){ TERM_STRING, INT_TYPE,
					  .text = strings_intern(&parser->arguments->strings,
								 buffer_view(&text)) });
}

static uint32_t parse_number(struct parser *parser)
{
	bool is_decimal = *parser->at != '0';
	char *end;
	uint64_t value = strtoull(parser->at, &end, 0);
	struct bytes suffix = bytes_of(end, strspn(end, "uUlL"));
	bool is_unsigned = memchr(end, 'u', suffix.size) || memchr(end, 'U', suffix.size);
	bool is_long = suffix.size > is_unsigned ||
		       value > (is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX);

	parser->at = end + suffix.size;
	return add_constant(parser, value,
			    (struct integer_type){
				    is_long ? 8 : 4,
				    !is_unsigned && value <= (is_long ? INT64_MAX : INT32_MAX) });
}

static uint32_t parse_field(struct parser *parser)
{
	AUTO_FREE char *name = bytes_to_string(take_name(parser));
	const struct event_field *field = event_find_field(parser->arguments->event, name);

	/* A stream describes its fields itself, and may give them any size. */
	if (!field || field->place == FIELD_IN_ADDED || field->item_size > 8 ||
	    (field_is_number(field) && field->size - 1 >= 8)) {
		parser->failed = true;
		return 0;
	}

	bool is_number = field_is_number(field) && field->place == FIELD_IN_RAW;
	uint32_t size = is_number ? field->size : max(field->item_size, 1);
	struct term term = { is_number ? TERM_FIELD : TERM_ARRAY,
			     { (uint8_t)size, field->type == FIELD_SIGNED },
			     .field = *field };

	/* What looks like text may be an address or a key, with zeroes in it. */
	if (term.kind == TERM_ARRAY)
		term.field.type = FIELD_BYTES;
	return add(parser, term);
}

/*
 * Takes a type and the parenthesis after it, if that is what comes. Its size is 0 unless it is an
 * integer type that we know.
 */
static bool take_type(struct parser *parser, struct integer_type *type, bool *is_pointer)
{
	const char *end = parser->at;

	while (is_name_part(*end) || *end == ' ')
		end++;

	struct bytes name = text_trim(bytes_of(parser->at, (size_t)(end - parser->at)));

	*is_pointer = *end == '*';
	end += strspn(end, "* ");
	if (*end != ')' || !name.size || isdigit(name.data[0]))
		return false;

	char next = end[1 + strspn(end + 1, " ")];

	type->size = (uint8_t)tracepoint_type_size(name, parser->arguments->event->machine);
	type->is_signed = !bytes_start_with(name, "u") && !bytes_start_with(name, "__u") &&
			  !bytes_end_with(name, "bool");
	if (!type->size && !*is_pointer && !is_name_part(next) && next != '(')
		return false;
	parser->at = end + 1;
	return true;
}

static uint32_t parse_expression(struct parser *parser);

/* Takes "{ NUMBER, TEXT }" after each comma. Lists end with an entry that has no text. */
static void parse_labels(struct parser *parser, struct term *term)
{
	term->first_label = parser->arguments->labels.count;
	while (skip(parser, ",")) {
		if (!skip(parser, "{") || skip(parser, "}"))
			continue;

		struct term value = term_at(parser, parse_expression(parser));

		expect(parser, ",");

		struct term text = term_at(parser, parse_expression(parser));

		expect(parser, "}");
		if (value.kind == TERM_CONSTANT && text.kind == TERM_STRING)
			vector_push(&parser->arguments->labels,
				    (struct label){ value.number, text.text });
	}
	term->label_count = parser->arguments->labels.count - term->first_label;
}

static uint32_t parse_call(struct parser *parser, struct bytes name)
{
	AUTO_FREE char *plain = bytes_start_with(name, "__get_rel_") ?
					xasprintf("__get_%.*s", (int)(name.size - 10),
						  name.data + 10) :
					bytes_to_string(name);
	size_t row = 0;

	while (row < ARRAY_SIZE(functions) && strcmp(functions[row].name, plain) != 0)
		row++;
	parser->failed |= row == ARRAY_SIZE(functions);
	if (parser->failed)
		return 0;

	struct term term = { functions[row].kind, { 8, true } };

	if (!functions[row].operand_count)
		term.operands[0] = parse_field(parser);
	for (size_t i = 0; i < functions[row].operand_count; i++) {
		expect(parser, i ? "," : "");
		term.operands[i] = parse_expression(parser);
	}
	if (term.kind == TERM_FLAGS || term.kind == TERM_SYMBOL)
		parse_labels(parser, &term);
	expect(parser, ")");
	if (term.kind == TERM_LENGTH)
		term.type = INT_TYPE;
	return term.kind == TERM_ARRAY ? term.operands[0] : add(parser, term);
}

static uint32_t parse_name(struct parser *parser)
{
	struct bytes name = take_name(parser);
	struct integer_type type = {};
	bool is_pointer = false;

	if (bytes_equal(name, bytes_of_string("sizeof"))) {
		parser->failed |= !skip(parser, "(") || !take_type(parser, &type, &is_pointer);
		return add_constant(parser,
				    is_pointer ? parser->arguments->kernel.word_size : type.size,
				    (struct integer_type){ 8, false });
	}
	if (skip(parser, "("))
		return parse_call(parser, name);
	for (size_t i = 0; i < ARRAY_SIZE(softirqs); i++)
		if (bytes_equal(name, bytes_of_string(softirqs[i])))
			return add_constant(parser, i, INT_TYPE);
	if (bytes_equal(name, bytes_of_string("true")) ||
	    bytes_equal(name, bytes_of_string("false")))
		return add_constant(parser, name.data[0] == 't', INT_TYPE);
	return add(parser, term_at(parser, 0));
}

static uint32_t parse_primary(struct parser *parser)
{
	if (skip(parser, "REC->") || skip(parser, "(REC)->"))
		return parse_field(parser);
	if (skip(parser, "(")) {
		uint32_t inner = parse_expression(parser);

		expect(parser, ")");
		return inner;
	}
	if (parser->at[0] == '\'' && parser->at[1] && parser->at[2] == '\'')
		return add_constant(parser, (uint8_t)(parser->at += 3)[-2], INT_TYPE);
	if (*parser->at == '"')
		return parse_string(parser);
	return isdigit((uint8_t)*parser->at) ? parse_number(parser) : parse_name(parser);
}

/* An item at a fixed place is a field like any other. */
static uint32_t add_item(struct parser *parser, uint32_t array, uint32_t index)
{
	struct term item = term_at(parser, array), at = term_at(parser, index);

	parser->failed |= item.kind != TERM_ARRAY;
	if (item.field.place != FIELD_IN_RAW || at.kind != TERM_CONSTANT ||
	    at.number >= item.field.size / item.type.size)
		return add(parser,
			   (struct term){ TERM_ITEM, item.type, .operands = { array, index } });
	item.kind = TERM_FIELD;
	item.field.offset += (uint32_t)at.number * item.type.size;
	item.field.size = item.type.size;
	return add(parser, item);
}

static uint32_t add_cast(struct parser *parser, uint32_t index, struct integer_type type,
			 bool is_pointer)
{
	struct term operand = term_at(parser, index);

	if (operand.kind == TERM_ARRAY && is_pointer && type.size) {
		operand.type = type;
		return add(parser, operand);
	}
	if (operand.kind >= TERM_STRING || (!type.size && !is_pointer))
		return index;
	if (is_pointer)
		type = (struct integer_type){ max(parser->arguments->kernel.word_size,
						  operand.type.size) };
	if (type.size == operand.type.size && type.is_signed == operand.type.is_signed)
		return index;
	return add(parser, (struct term){ TERM_CAST, type, .operands = { index } });
}

static uint32_t parse_unary(struct parser *parser);

static uint32_t parse_prefixed(struct parser *parser)
{
	const char *start = parser->at;
	struct integer_type type;
	bool is_pointer;

	if (skip(parser, "(") && take_type(parser, &type, &is_pointer))
		return add_cast(parser, parse_unary(parser), type, is_pointer);
	parser->at = start;
	if (skip(parser, "&") || skip(parser, "+"))
		return parse_unary(parser);
	if (skip(parser, "-"))
		return add_operation(parser, "-", false, add_constant(parser, 0, INT_TYPE),
				     parse_unary(parser));
	if (skip(parser, "!"))
		return add_operation(parser, "==", true, add_constant(parser, 0, INT_TYPE),
				     parse_unary(parser));
	if (skip(parser, "~"))
		return add_operation(parser, "^", false, add_constant(parser, UINT64_MAX, INT_TYPE),
				     parse_unary(parser));

	uint32_t term = parse_primary(parser);

	while (skip(parser, "[")) {
		term = add_item(parser, term, parse_expression(parser));
		expect(parser, "]");
	}
	return term;
}

static uint32_t nest(struct parser *parser, uint32_t (*parse)(struct parser *parser))
{
	parser->failed |= ++parser->depth > ARGUMENT_DEPTH_MAX;

	uint32_t term = parser->failed ? 0 : parse(parser);

	parser->depth--;
	return term;
}

static uint32_t parse_unary(struct parser *parser)
{
	return nest(parser, parse_prefixed);
}

/* Takes operands for as long as the operators between them bind tighter than `rank`. */
static uint32_t parse_binary(struct parser *parser, unsigned int rank)
{
	for (uint32_t left = parse_unary(parser);;) {
		const char *start = parser->at;
		size_t i = 0;

		while (i < ARRAY_SIZE(operators) && !skip(parser, operators[i].text))
			i++;
		if (i == ARRAY_SIZE(operators) || operators[i].rank <= rank) {
			parser->at = start;
			return left;
		}
		left = add_operation(parser, operators[i].text, operators[i].is_boolean, left,
				     parse_binary(parser, operators[i].rank));
	}
}

static uint32_t parse_expression(struct parser *parser)
{
	uint32_t condition = parse_binary(parser, 0);

	if (!skip(parser, "?"))
		return condition;

	/* GNU C lets the first choice be left out. */
	uint32_t yes = *parser->at == ':' ? condition : nest(parser, parse_expression);

	expect(parser, ":");

	uint32_t no = nest(parser, parse_expression);

	return add(parser,
		   (struct term){ TERM_CHOICE,
				  common_type(term_at(parser, yes).type, term_at(parser, no).type),
				  .operands = { condition, yes, no } });
}

bool argument_parse(struct arguments *arguments, const char **at, uint32_t *term)
{
	struct parser parser = { arguments, *at };

	*term = parse_expression(&parser);
	skip(&parser, "");
	*at = parser.at;
	return !parser.failed;
}
