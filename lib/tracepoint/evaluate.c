/* Evaluates the arguments of a "print fmt" on a payload. */
#include "lib/base/text.h"
#include "lib/model/machine.h"
#include "lib/model/sample.h"
#include "lib/tracepoint/argument.h"

static const struct term *term_at(const struct evaluation *evaluation, uint32_t index)
{
	return &evaluation->arguments->terms.items[index];
}

static bool is_big_endian(const struct evaluation *evaluation)
{
	return evaluation->arguments->event->machine->big_endian;
}

static uint64_t fail(struct evaluation *evaluation)
{
	evaluation->failed = true;
	return 0;
}

static uint64_t load(struct evaluation *evaluation, struct bytes bytes, uint64_t offset,
		     struct integer_type type)
{
	uint64_t value = 0;

	if (offset > bytes.size || type.size > bytes.size - offset)
		return fail(evaluation);
	if (likely(bytes.size - offset >= 8 && !is_big_endian(evaluation)))
		return integer_convert(load_le64(bytes.data + offset), type);
	for (size_t i = 0; i < type.size; i++)
		value = value << 8 |
			bytes.data[offset + (is_big_endian(evaluation) ? i : type.size - 1 - i)];
	return integer_convert(value, type);
}

struct bytes argument_bytes(struct evaluation *evaluation, uint32_t index)
{
	const struct term *term = term_at(evaluation, index);
	struct event_field field = term->field;
	struct field_value value;

	field.type = FIELD_BYTES;
	if ((term->kind == TERM_ARRAY || term->kind == TERM_FIELD) &&
	    event_read_field(evaluation->arguments->event, &field, evaluation->sample, &value))
		return value.bytes;
	fail(evaluation);
	return bytes_of("", 0);
}

static uint64_t divide(struct evaluation *evaluation, const struct term *term, uint64_t a,
		       uint64_t b)
{
	bool is_signed = term->type.is_signed;

	if (!b || (is_signed && a == BIT(63) && b == UINT64_MAX))
		return fail(evaluation);

	uint64_t quotient = is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;

	return term->operation == '/' ? quotient : a - quotient * b;
}

static uint64_t operate(struct evaluation *evaluation, const struct term *term)
{
	struct integer_type type = term->operand_type;
	uint64_t a = integer_convert(argument_number(evaluation, term->operands[0]), type);

	if (term->operation == OPERATOR('&', '&'))
		return a && argument_number(evaluation, term->operands[1]);
	if (term->operation == OPERATOR('|', '|'))
		return a || argument_number(evaluation, term->operands[1]);

	uint64_t b = integer_convert(argument_number(evaluation, term->operands[1]), type);
	bool is_less = type.is_signed ? (int64_t)a < (int64_t)b : a < b;

	switch (term->operation) {
	case '+': return a + b;
	case '-': return a - b;
	case '*': return a * b;
	case '&': return a & b;
	case '|': return a | b;
	case '^': return a ^ b;
	case '<': return is_less;
	case '>': return !is_less && a != b;
	case OPERATOR('<', '='): return is_less || a == b;
	case OPERATOR('>', '='): return !is_less;
	case OPERATOR('=', '='): return a == b;
	case OPERATOR('!', '='): return a != b;
	case OPERATOR('<', '<'): return a << b % 64;
	case OPERATOR('>', '>'):
		return type.is_signed ? (uint64_t)((int64_t)a >> b % 64) : a >> b % 64;
	default: return divide(evaluation, term, a, b);
	}
}

static uint32_t choose(struct evaluation *evaluation, const struct term *choice)
{
	return choice->operands[argument_number(evaluation, choice->operands[0]) ? 1 : 2];
}

/* In "a ?: b", working out `a` twice would double the time at each level of nesting. */
static uint64_t chosen_number(struct evaluation *evaluation, const struct term *choice)
{
	if (choice->operands[1] != choice->operands[0])
		return argument_number(evaluation, choose(evaluation, choice));
	return argument_number(evaluation, choice->operands[0]) ?:
		       argument_number(evaluation, choice->operands[2]);
}

static uint64_t compute(struct evaluation *evaluation, const struct term *term)
{
	switch (term->kind) {
	case TERM_CONSTANT: return term->number;
	case TERM_ITEM:
		return load(evaluation, argument_bytes(evaluation, term->operands[0]),
			    min(argument_number(evaluation, term->operands[1]), UINT32_MAX) *
				    term->type.size,
			    term->type);
	case TERM_LENGTH: return argument_bytes(evaluation, term->operands[0]).size;
	case TERM_CAST: return argument_number(evaluation, term->operands[0]);
	case TERM_OPERATION: return operate(evaluation, term);
	case TERM_CHOICE: return chosen_number(evaluation, term);
	case TERM_UNKNOWN: evaluation->is_unknown = true; return 1;
	/* As a condition, text is a pointer that is not NULL. */
	default: return 1;
	}
}

uint64_t argument_number(struct evaluation *evaluation, uint32_t index)
{
	const struct term *term = term_at(evaluation, index);

	if (likely(term->kind == TERM_FIELD))
		return load(evaluation, evaluation->sample->raw, term->field.offset, term->type);
	return integer_convert(compute(evaluation, term), term->type);
}

static void put_string(const struct evaluation *evaluation, string_id text, struct buffer *out)
{
	buffer_put_bytes(out, strings_get(&evaluation->arguments->strings, text));
}

/* Each line of printk_formats reads: 0xffffffff830f0800 : "text" */
void arguments_read_kernel_strings(struct arguments *arguments)
{
	struct bytes line;
	uint64_t address;

	while (text_next_line(&arguments->kernel.strings, &line)) {
		AUTO_BUFFER struct buffer text = {};
		AUTO_FREE char *copy = bytes_to_string(line);
		const char *at = strchr(copy, '"');

		if (!at || !text_take_hex(&line, &address) || !argument_parse_string(&at, &text))
			continue;

		uint32_t row = table_intern(&arguments->kernel_strings, &address);

		text.size -= bytes_end_with(buffer_view(&text), "\n");
		arguments->kernel_strings.rows[row].text = strings_intern(&arguments->strings,
									  buffer_view(&text));
	}
}

static void put_kernel_string(struct evaluation *evaluation, uint64_t address, struct buffer *out)
{
	struct arguments *arguments = evaluation->arguments;
	uint32_t row = table_find(&arguments->kernel_strings, &address);

	if (row)
		put_string(evaluation, arguments->kernel_strings.rows[row].text, out);
	else
		buffer_put_hex(out, address, 0);
}

/* Bits or a value that no label names are shown as a number. */
static void put_labels(struct evaluation *evaluation, const struct term *term, struct buffer *out)
{
	struct integer_type bits = { term_at(evaluation, term->operands[0])->type.size };
	uint64_t whole = argument_number(evaluation, term->operands[0]);
	uint64_t left = integer_convert(whole, bits);
	string_id separator = term_at(evaluation, term->operands[1])->text;
	bool has_any = false;

	for (size_t i = 0; i < term->label_count; i++) {
		const struct label *label =
			&evaluation->arguments->labels.items[term->first_label + i];

		if (term->kind == TERM_SYMBOL && (label->value == whole || label->value == left)) {
			put_string(evaluation, label->text, out);
			return;
		}

		/* A flag in an int's sign bit has been widened with ones. */
		uint64_t flag = label->value == (uint64_t)INT32_MIN ? BIT(31) : label->value;

		if (term->kind == TERM_SYMBOL || !flag || (left & flag) != flag)
			continue;
		if (has_any)
			put_string(evaluation, separator, out);
		put_string(evaluation, label->text, out);
		left &= ~flag;
		has_any = true;
	}
	if (!left && term->kind == TERM_FLAGS)
		return;
	if (has_any)
		put_string(evaluation, separator, out);
	buffer_put_string(out, "0x");
	buffer_put_hex(out, left, 0);
}

static void put_items(struct evaluation *evaluation, const struct term *term, struct buffer *out)
{
	struct bytes array = argument_bytes(evaluation, term->operands[0]);
	uint64_t count = argument_number(evaluation, term->operands[1]);
	uint64_t size = term->kind == TERM_NUMBERS ?
				argument_number(evaluation, term->operands[2]) :
				1;

	evaluation->failed |= !size || size > 8 || count > array.size / size;
	for (size_t i = 0; i < count && !evaluation->failed; i++) {
		if (i && term->kind != TERM_HEX)
			buffer_put_byte(out, ' ');
		if (term->kind == TERM_NUMBERS)
			buffer_put_decimal(out,
					   load(evaluation, array, i * size,
						(struct integer_type){ (uint8_t)size }),
					   0);
		else
			buffer_put_hex_bytes(out, bytes_of(array.data + i, 1));
	}
}

/* A mask is an array of the kernel's words, lowest first. */
static uint8_t mask_byte(const struct evaluation *evaluation, struct bytes mask, size_t index)
{
	index ^= is_big_endian(evaluation) ? evaluation->arguments->kernel.word_size - 1U : 0;
	return index < mask.size ? mask.data[index] : 0;
}

void argument_put_bits(const struct evaluation *evaluation, struct bytes mask, bool as_list,
		       struct buffer *out)
{
	size_t start = out->size, run = 0;

	for (size_t i = mask.size; !as_list && i--;)
		buffer_printf(out, i && i % 4 == 0 ? "%02x," : "%02x",
			      mask_byte(evaluation, mask, i));
	for (size_t bit = 0; as_list && bit <= 8 * mask.size; bit++) {
		if (mask_byte(evaluation, mask, bit / 8) >> bit % 8 & 1) {
			run++;
			continue;
		}
		if (run)
			buffer_printf(out, "%s%zu", out->size > start ? "," : "", bit - run);
		if (run > 1)
			buffer_printf(out, "-%zu", bit - 1);
		run = 0;
	}
}

void argument_put_text(struct evaluation *evaluation, uint32_t index, struct buffer *out)
{
	const struct term *term = term_at(evaluation, index);

	switch (term->kind) {
	case TERM_STRING: put_string(evaluation, term->text, out); break;
	case TERM_ARRAY:
		buffer_put_bytes(out, bytes_until_nul(argument_bytes(evaluation, index)));
		break;
	case TERM_CHOICE: argument_put_text(evaluation, choose(evaluation, term), out); break;
	case TERM_FLAGS:
	case TERM_SYMBOL: put_labels(evaluation, term, out); break;
	case TERM_SPACED_HEX:
	case TERM_HEX:
	case TERM_NUMBERS: put_items(evaluation, term, out); break;
	case TERM_BITMASK:
	case TERM_BIT_LIST:
		argument_put_bits(evaluation, argument_bytes(evaluation, term->operands[0]),
				  term->kind == TERM_BIT_LIST, out);
		break;
	default: put_kernel_string(evaluation, argument_number(evaluation, index), out);
	}
}
