/* Compiles a plain "print fmt" to literal texts and conversions. */
#include "lib/tracepoint/template.h"

#include <ctype.h>

#include "lib/base/text.h"
#include "lib/tracepoint/format.h"

#define WIDTH_MAX 64

/* A literal text, and the conversion that follows it. The last step has no field. */
struct step {
	size_t text_end;
	const struct event_field *field;
	size_t index; /* in an array */
	char conversion; /* d, u, x or s */
	bool is_long;
	unsigned int zeroes; /* the width to pad to */
};

struct print_template {
	const struct event *event;
	struct buffer texts;
	VECTOR(struct step) steps;
};

static bool skip(const char **at, const char *prefix)
{
	bool found = !strncmp(*at, prefix, strlen(prefix));

	*at += found ? strlen(prefix) : 0;
	return found;
}

static unsigned long take_decimal(const char **at)
{
	char *end = (char *)*at;
	unsigned long number = isdigit((uint8_t)(*at)[0]) ? strtoul(*at, &end, 10) : 0;

	*at = end;
	return number;
}

/* What follows a percent sign. */
static bool parse_conversion(const char **at, struct step *step)
{
	unsigned long width = **at == '0' ? take_decimal(at) : 0;

	step->zeroes = (unsigned int)width;
	step->is_long = skip(at, "ll") || skip(at, "l") || skip(at, "L") || skip(at, "z");
	step->conversion = **at == 'i' ? 'd' : **at;
	if (width > WIDTH_MAX || !**at || !strchr(width ? "ux" : "duxs", step->conversion))
		return false;
	++*at;
	return true;
}

static bool parse_string(struct print_template *template, const char **at)
{
	struct step step = {};

	if (!skip(at, "\""))
		return false;
	while (!skip(at, "\"")) {
		if (skip(at, "%%")) {
			buffer_put_byte(&template->texts, '%');
		} else if (skip(at, "\\\"")) {
			buffer_put_byte(&template->texts, '"');
		} else if (skip(at, "%")) {
			step.text_end = template->texts.size;
			if (!parse_conversion(at, &step))
				return false;
			vector_push(&template->steps, step);
		} else if (isprint((uint8_t)(*at)[0]) && **at != '\\') {
			buffer_put(&template->texts, (*at)++, 1);
		} else {
			return false;
		}
	}
	return true;
}

static bool parse_argument(const struct event *event, const char **at, struct step *step)
{
	const char *closing = skip(at, ", ((unsigned long)(REC->") ? "))" :
			      skip(at, ", __get_str(")		   ? ")" :
			      skip(at, ", REC->")		   ? "" :
								     NULL;
	const char *start = *at;

	while (isalnum((uint8_t)(*at)[0]) || **at == '_')
		++*at;

	AUTO_FREE char *name = bytes_to_string(bytes_of(start, (size_t)(*at - start)));
	bool indexed = skip(at, "[");

	step->field = event_find_field(event, name);
	step->index = indexed ? take_decimal(at) : 0;
	if (!closing || !step->field || (indexed && !skip(at, "]")) || !skip(at, closing))
		return false;
	if (step->conversion == 's')
		return step->field->type == FIELD_STRING && !indexed;
	return step->field->type <= FIELD_HEX && indexed == (step->field->item_size != 0);
}

struct print_template *print_template_compile(const struct event *event)
{
	AUTO_FREE char *source = bytes_to_string(
		tracepoint_format_value(bytes_of_string(event->format), "print fmt:"));
	struct print_template *template = xnew(struct print_template);
	const char *at = source;

	template->event = event;
	buffer_reserve(&template->texts, 1);

	bool plain = parse_string(template, &at);

	vector_for_each(step, &template->steps)
		plain = plain && parse_argument(event, &at, step);
	vector_push(&template->steps, (struct step){ .text_end = template->texts.size });
	if (plain && !*at)
		return template;
	print_template_destroy(template);
	return NULL;
}

void print_template_destroy(struct print_template *template)
{
	buffer_deinit(&template->texts);
	vector_deinit(&template->steps);
	free(template);
}

static bool put_argument(const struct step *step, const struct field_value *value,
			 struct buffer *out)
{
	const struct event_field *field = step->field;
	size_t size = field->item_size ? field->item_size : value->bytes.size;

	if (step->conversion == 's') {
		text_escape(out, value->bytes, NULL);
		return true;
	}
	if (field->item_size && step->index >= value->bytes.size / field->item_size)
		return false;

	uint64_t number = field->item_size ? field_item(field, value, step->index) : value->number;

	/* As libtraceevent has it: a field is widened with zeroes, whatever its sign. */
	if (size < 8)
		number &= BIT(8 * size) - 1;
	if (!step->is_long)
		number = step->conversion == 'd' ? (uint64_t)(int32_t)number : (uint32_t)number;
	if (step->conversion == 'd') {
		buffer_put_signed(out, (int64_t)number, 0);
	} else if (step->conversion == 'u') {
		buffer_put_zero_padded(out, number, step->zeroes);
	} else {
		unsigned int digits = (unsigned int)(67 - __builtin_clzll(number | 1)) / 4;

		if (step->zeroes > digits)
			buffer_fill(out, '0', step->zeroes - digits);
		buffer_put_hex(out, number, 0);
	}
	return true;
}

bool print_template_put(const struct print_template *template, const struct sample *sample,
			struct buffer *out)
{
	const struct event_field *known = NULL;
	struct field_value value = {};
	size_t start = out->size, text_start = 0;

	for (const struct step *step = template->steps.items;; step++) {
		buffer_put(out, template->texts.data + text_start, step->text_end - text_start);
		text_start = step->text_end;
		if (!step->field)
			return true;
		if ((step->field != known &&
		     !event_read_field(template->event, step->field, sample, &value)) ||
		    !put_argument(step, &value, out))
			break;
		known = step->field;
	}
	out->size = start;
	return false;
}
