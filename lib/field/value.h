/* What a field holds in one sample, and how that is written. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/model/record.h"

/* Any signed or unsigned 64-bit value. */
struct number {
	uint64_t bits;
	bool negative;
};

static inline struct number number_of_signed(int64_t value)
{
	return (struct number){ (uint64_t)value, value < 0 };
}

static inline int number_compare(struct number a, struct number b)
{
	return a.negative != b.negative ? b.negative - a.negative : compare(a.bits, b.bits);
}

enum value_form {
	/* Numbers. */
	FORM_DECIMAL,
	FORM_HEX,
	FORM_DURATION, /* in nanoseconds */
	FORM_TIME, /* nanoseconds on the recording's clock */
	FORM_WALL_TIME, /* nanoseconds since 1970 */
	FORM_FLAGS, /* bits of enum sample_flag */

	/* Runs of bytes. */
	FORM_TEXT,
	FORM_PATH, /* text that also goes by its last part */
	FORM_BYTES,

	FORM_ARRAY, /* of numbers */
	FORM_ANY, /* of a field, and never of a value: each event says which it is */
};

struct value {
	enum value_form form;
	struct number number;
	struct bytes text; /* or the bytes of an array */
	bool is_unknown; /* the text only stands in for one, as "[unknown]" does */
	uint32_t name; /* the number of the text in the model's strings, or 0 */

	/* Of an array. */
	const struct event_field *items;
	bool big_endian;
};

static inline bool form_is_number(enum value_form form)
{
	return form < FORM_TEXT;
}

static inline bool form_is_text(enum value_form form)
{
	return form == FORM_TEXT || form == FORM_PATH;
}

/* The form of an event's own field. A number whose name ends in _ns is a duration. */
enum value_form form_of_payload(const struct event_field *field);

/* False if the sample does not hold that field of its event. A duration is given as a decimal. */
bool value_of_payload(const struct record *record, const struct event_field *field,
		      struct value *value);

static inline enum value_form form_of_item(const struct event_field *array)
{
	return array->type == FIELD_HEX ? FORM_HEX : FORM_DECIMAL;
}

static inline size_t value_item_count(const struct value *array)
{
	return array->text.size / array->items->item_size;
}

struct value value_item(const struct value *array, size_t index);

/* Appends a value as an expression would spell it, but with text as it is: not escaped. */
void value_put(struct buffer *out, const struct value *value);

/* The bit of `flags` that has a name, or 0. */
uint64_t sample_flag_named(struct bytes name);
