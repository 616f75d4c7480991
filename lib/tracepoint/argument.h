/*
 * The arguments of a "print fmt": C expressions over an event's fields. They are parsed once, and
 * then evaluated for each payload, which they never read beyond.
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/strings.h"
#include "lib/base/table.h"
#include "lib/tracepoint/text.h"

#define ARGUMENT_DEPTH_MAX 200

struct integer_type {
	uint8_t size;
	bool is_signed;
};

enum term_kind {
	TERM_UNKNOWN, /* a name that only the kernel could resolve */
	TERM_CONSTANT,
	TERM_FIELD, /* `field` is one number */
	TERM_ITEM, /* of an array, by index */
	TERM_LENGTH, /* of an array, in bytes */
	TERM_CAST,
	TERM_OPERATION,
	TERM_CHOICE, /* a ? b : c */

	/* These are not numbers. */
	TERM_STRING,
	TERM_ARRAY, /* `field` is several numbers, or text */
	TERM_FLAGS, /* a number, a separator and labels */
	TERM_SYMBOL, /* a number and labels */
	TERM_SPACED_HEX, /* an array and a count */
	TERM_HEX,
	TERM_NUMBERS, /* an array, a count and the size of each */
	TERM_BITMASK, /* an array */
	TERM_BIT_LIST,
};

/* An operator is its characters. */
#define OPERATOR(first, second) ((first) | (second) << 8)

struct term {
	enum term_kind kind;
	struct integer_type type;
	struct integer_type operand_type; /* to which an operation converts both sides */
	uint16_t operation, depth;
	uint32_t operands[3]; /* indexes of terms; 0 for none */
	uint64_t number;
	string_id text;
	struct event_field field;
	size_t first_label, label_count;
};

struct label {
	uint64_t value;
	string_id text;
};

struct arguments {
	const struct event *event;
	struct tracepoint_kernel kernel;
	VECTOR(struct term) terms; /* the first is TERM_UNKNOWN */
	VECTOR(struct label) labels;
	struct strings strings;
	TABLE(struct label) kernel_strings; /* by address */
};

void arguments_init(struct arguments *arguments, const struct event *event,
		    const struct tracepoint_kernel *kernel);
void arguments_deinit(struct arguments *arguments);

/* Lets "%s" find the text at a kernel address. A second call does nothing. */
void arguments_read_kernel_strings(struct arguments *arguments);

/* Takes one expression off the text. False if it is malformed, or calls an unknown function. */
bool argument_parse(struct arguments *arguments, const char **at, uint32_t *term);

/* Takes string literals that follow each other off the text, and appends what they stand for. */
bool argument_parse_string(const char **at, struct buffer *out);

struct evaluation {
	struct arguments *arguments;
	const struct sample *sample;
	bool failed; /* it divided by zero, or reached outside an array or the payload */
	bool is_unknown; /* it met a TERM_UNKNOWN */
};

/* A number as a C variable of the type would hold it, widened again. */
static inline uint64_t integer_convert(uint64_t value, struct integer_type type)
{
	unsigned int unused = (64 - 8U * type.size) % 64;

	return type.is_signed ? (uint64_t)((int64_t)(value << unused) >> unused) :
				value << unused >> unused;
}

uint64_t argument_number(struct evaluation *evaluation, uint32_t index);

/* The bytes of a field. */
struct bytes argument_bytes(struct evaluation *evaluation, uint32_t index);

/* Appends what "%s" would, unescaped. */
void argument_put_text(struct evaluation *evaluation, uint32_t index, struct buffer *out);

/* Appends "00000000,0000010f", or as a list "0-3,8". */
void argument_put_bits(const struct evaluation *evaluation, struct bytes mask, bool as_list,
		       struct buffer *out);
