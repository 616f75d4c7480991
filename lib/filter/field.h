/* What an expression can ask of a sample. A new field is one row in field.c. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/model.h"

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

/* Says what a field's value depends on, and so how often a test of it is worked out. */
enum filter_source {
	FROM_NUMBER, /* read from each sample */
	FROM_DEPTH,
	FROM_LINE,
	FROM_PAYLOAD, /* fields.NAME, whose type is the event's to say */

	/* Text. */
	FROM_COMM,
	FROM_EVENT,
	FROM_STACK_END,
	FROM_DSO,
	FROM_SYMBOL,
	FROM_FILE,
	FROM_STACK,
};

enum number_style {
	NUMBER_PLAIN,
	NUMBER_TIME, /* may be in seconds, or relative */
	NUMBER_FLAGS, /* has names for its bits */
};

struct filter_field {
	const char *name;
	enum filter_source source;

	/* With FROM_NUMBER. False if the sample lacks it. */
	bool (*read)(const struct filter_field *field, const struct model *model,
		     const struct record *record, struct number *value);
	enum sample_field member;
	enum number_style style;
};

#define PAYLOAD_PREFIX "fields."

/* The error suggests the nearest name. */
MUST_CHECK struct error *filter_field_find(const char *name, const struct filter_field **field);

static inline bool filter_field_is_text(const struct filter_field *field)
{
	return field->source >= FROM_COMM;
}

/* The bit of `flags` that has a name, or 0. */
uint64_t filter_flag_named(struct bytes name);
