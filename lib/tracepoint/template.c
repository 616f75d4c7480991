/* Compiles a "print fmt", and prints by it as the kernel's printf would. */
#include "lib/tracepoint/template.h"

#include <ctype.h>

#include "lib/base/text.h"
#include "lib/model/machine.h"
#include "lib/model/sample.h"
#include "lib/tracepoint/pointer.h"

#define WIDTH_MAX 1024
#define TEXT_SIZE_MAX MIB(1) /* a format could repeat a large payload many times */
#define SHORT_TEXT_SIZE 16
#define FLAGS "-0#+ "

/* In the order of FLAGS. */
enum { FLAG_LEFT = 1, FLAG_ZEROES = 2, FLAG_PREFIX = 4, FLAG_PLUS = 8, FLAG_SPACE = 16 };

/* A width or a precision. It is -1 if the conversion has none. */
struct measure {
	int64_t value;
	bool is_argument; /* '*': `term` gives the value */
	uint32_t term;
};

/* A literal text, and the conversion that follows it. The last step has only the text. */
struct step {
	size_t text_end;
	char conversion;
	char letters[8]; /* after %p */
	uint8_t flags;
	struct integer_type type;
	struct measure width, precision;
	uint32_t term;

	/* Most conversions show a whole word of the payload, with no padding. */
	bool is_word;
	uint32_t word_offset;
};

struct print_template {
	struct arguments arguments;
	struct buffer texts; /* escaped */
	VECTOR(struct step) steps;
	struct buffer scratch;
};

static struct measure parse_measure(const char **at)
{
	struct measure measure = { -1, **at == '*' };

	*at += measure.is_argument;
	for (; isdigit((uint8_t)(*at)[0]) && measure.value < INT32_MAX; ++*at)
		measure.value = max(measure.value, 0) * 10 + (**at - '0');
	return measure;
}

/* What follows a percent sign. */
static bool parse_conversion(const char **at, struct step *step)
{
	for (; **at && strchr(FLAGS, **at); ++*at)
		step->flags |= (uint8_t)BIT(strchr(FLAGS, **at) - FLAGS);
	step->width = parse_measure(at);
	step->precision.value = -1;
	if (**at == '.') {
		++*at;
		step->precision = parse_measure(at);
		step->precision.value = max(step->precision.value, 0);
	}
	for (step->type.size = 4; **at && strchr("hlLzZt", **at); ++*at)
		step->type.size = **at == 'h' ? (uint8_t)max(step->type.size / 2, 1) : 8;
	if (!**at || !strchr("diuxXocsp", **at))
		return false;
	step->conversion = *(*at)++;
	step->type.is_signed = step->conversion == 'd' || step->conversion == 'i';
	for (size_t i = 0; step->conversion == 'p' && isalnum((uint8_t)(*at)[0]); ++*at)
		if (i + 1 < sizeof(step->letters))
			step->letters[i++] = **at;
	return true;
}

static bool parse_text(struct print_template *template, const char *at)
{
	for (;;) {
		struct bytes text = bytes_of(at, strcspn(at, "%"));

		at += text.size;
		text.size -= !*at && bytes_end_with(text, "\n");
		text_escape_with_tabs(&template->texts, text);
		if (*at && at[1] == '%') {
			buffer_put_byte(&template->texts, '%');
			at += 2;
			continue;
		}

		struct step step = { .text_end = template->texts.size };

		if (*at++ && !parse_conversion(&at, &step))
			return false;
		vector_push(&template->steps, step);
		if (!step.conversion)
			return true;
	}
}

static bool take_argument(struct print_template *template, const char **at, uint32_t *term)
{
	return *(*at)++ == ',' && argument_parse(&template->arguments, at, term);
}

static bool take_arguments(struct print_template *template, const char **at, struct step *step)
{
	if ((step->width.is_argument && !take_argument(template, at, &step->width.term)) ||
	    (step->precision.is_argument && !take_argument(template, at, &step->precision.term)) ||
	    !take_argument(template, at, &step->term))
		return false;

	struct arguments *arguments = &template->arguments;
	const struct term *term = &arguments->terms.items[step->term];

	/* Where a long has 32 bits, so has its argument. */
	step->type.size = min(step->type.size, max(term->type.size, arguments->kernel.word_size));
	step->is_word = term->kind == TERM_FIELD && term->type.size == 8 && step->type.size == 8 &&
			!step->flags && step->width.value < 0 && !step->width.is_argument &&
			step->precision.value < 0 && strchr("dux", step->conversion) &&
			!arguments->event->machine->big_endian;
	step->word_offset = term->field.offset;
	if (step->conversion == 's' && term->kind < TERM_STRING)
		arguments_read_kernel_strings(arguments);
	return true;
}

struct print_template *print_template_compile(const struct event *event,
					      const struct tracepoint_kernel *kernel)
{
	const char *start = event->format ? strstr(event->format, "\nprint fmt:") : NULL;

	if (!start)
		return NULL;

	/* The text may have line breaks in it. */
	AUTO_FREE char *source =
		bytes_to_string(text_trim(bytes_of_string(strchr(start, ':') + 1)));
	struct print_template *template = xnew(struct print_template);
	AUTO_BUFFER struct buffer text = {};
	const char *at = source;

	arguments_init(&template->arguments, event, kernel);

	bool is_good = argument_parse_string(&at, &text) &&
		       parse_text(template, buffer_string(&text));

	vector_for_each(step, &template->steps)
		is_good = is_good && (!step->conversion || take_arguments(template, &at, step));
	buffer_fill(&template->texts, 0, SHORT_TEXT_SIZE);
	if (is_good && !*at)
		return template;
	print_template_destroy(template);
	return NULL;
}

void print_template_destroy(struct print_template *template)
{
	arguments_deinit(&template->arguments);
	buffer_deinit(&template->texts);
	buffer_deinit(&template->scratch);
	vector_deinit(&template->steps);
	free(template);
}

static int64_t measure_of(struct evaluation *evaluation, const struct measure *measure)
{
	return measure->is_argument ? (int32_t)argument_number(evaluation, measure->term) :
				      measure->value;
}

/* Inserts bytes into what has been appended. */
static void insert(struct buffer *out, size_t at, uint8_t byte, int64_t count)
{
	if (count <= 0)
		return;
	buffer_fill(out, byte, (size_t)count);
	memmove(out->data + at + count, out->data + at, out->size - (size_t)count - at);
	memset(out->data + at, byte, (size_t)count);
}

static void put_digits(char conversion, uint64_t number, struct buffer *out)
{
	if (conversion == 'x')
		buffer_put_hex(out, number, 0);
	else if (conversion == 'X' || conversion == 'o')
		buffer_printf(out, conversion == 'X' ? "%llX" : "%llo", (unsigned long long)number);
	else
		buffer_put_decimal(out, number, 0);
}

static void put_number(const struct step *step, uint64_t number, int64_t width, int64_t precision,
		       struct buffer *out)
{
	size_t start = out->size;

	if (step->type.is_signed && (int64_t)number < 0) {
		buffer_put_byte(out, '-');
		number = -number;
	} else if (step->type.is_signed && (step->flags & (FLAG_PLUS | FLAG_SPACE))) {
		buffer_put_byte(out, step->flags & FLAG_PLUS ? '+' : ' ');
	} else if ((step->flags & FLAG_PREFIX) && number && strchr("xXo", step->conversion)) {
		buffer_put_byte(out, '0');
		buffer_put(out, &step->conversion, step->conversion != 'o');
	}

	size_t digits = out->size;

	put_digits(step->conversion, number, out);
	if (precision >= 0)
		insert(out, digits, '0', min(precision, WIDTH_MAX) - (int64_t)(out->size - digits));
	else if ((step->flags & (FLAG_ZEROES | FLAG_LEFT)) == FLAG_ZEROES)
		insert(out, digits, '0', min(width, WIDTH_MAX) - (int64_t)(out->size - start));
}

/* A line break at the very end of the text is left out. */
static void put_text(struct print_template *template, struct evaluation *evaluation,
		     const struct step *step, int64_t width, int64_t precision, struct buffer *out)
{
	struct buffer *text = &template->scratch;

	text->size = 0;
	if (step->conversion == 's')
		argument_put_text(evaluation, step->term, text);
	else if (step->conversion == 'c')
		buffer_put_byte(text, (uint8_t)argument_number(evaluation, step->term));
	else
		pointer_put(evaluation, step->letters, step->term, width < 0 ? 1 : (size_t)width,
			    text);
	if (step->conversion == 's')
		text->size = min(text->size, (uint64_t)precision);
	if (!step[1].conversion && step[1].text_end == step->text_end)
		text->size -= bytes_end_with(buffer_view(text), "\n");
	text_escape(out, bytes_until_nul(buffer_view(text)), NULL);
}

static void put_conversion(struct print_template *template, struct evaluation *evaluation,
			   const struct step *step, struct buffer *out)
{
	int64_t width = measure_of(evaluation, &step->width);
	int64_t precision = measure_of(evaluation, &step->precision);
	size_t start = out->size;

	if (step->conversion == 's' || step->conversion == 'c' || step->conversion == 'p')
		put_text(template, evaluation, step, width, precision, out);
	else
		put_number(step,
			   integer_convert(argument_number(evaluation, step->term), step->type),
			   width, precision, out);
	if (unlikely(evaluation->is_unknown)) {
		out->size = start;
		buffer_put_byte(out, '?');
		evaluation->is_unknown = false;
	}
	if (width > 0 && step->conversion != 'p')
		insert(out, step->flags & FLAG_LEFT ? out->size : start, ' ',
		       min(width, WIDTH_MAX) - (int64_t)(out->size - start));
}

static void put_word(char conversion, uint64_t word, struct buffer *out)
{
	if (conversion == 'x')
		buffer_put_hex(out, word, 0);
	else if (conversion == 'd')
		buffer_put_signed(out, (int64_t)word, 0);
	else
		buffer_put_decimal(out, word, 0);
}

/* Most texts are a few bytes, and a copy of constant size is one instruction. */
static void put_literal(const uint8_t *text, size_t size, struct buffer *out)
{
	if (size > SHORT_TEXT_SIZE) {
		buffer_put(out, text, size);
		return;
	}
	memcpy(buffer_reserve(out, SHORT_TEXT_SIZE), text, SHORT_TEXT_SIZE);
	out->size += size;
}

bool print_template_put(struct print_template *template, const struct sample *sample,
			struct buffer *out)
{
	struct evaluation evaluation = { &template->arguments, sample };
	size_t start = out->size, text_start = 0;

	for (const struct step *step = template->steps.items; !evaluation.failed; step++) {
		put_literal(template->texts.data + text_start, step->text_end - text_start, out);
		text_start = step->text_end;
		if (!step->conversion)
			return true;
		if (step->is_word && step->word_offset + 8ULL <= sample->raw.size) {
			put_word(step->conversion, load_le64(sample->raw.data + step->word_offset),
				 out);
			continue;
		}
		put_conversion(template, &evaluation, step, out);
		evaluation.failed |= out->size - start > TEXT_SIZE_MAX;
	}
	out->size = start;
	return false;
}
