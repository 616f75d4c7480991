/*
 * The fields of a sample, by the names that users type. Whatever filters, sorts, weighs, pairs or
 * prints by a name finds it here:
 *
 *	TRY(field_parse(&field, name));
 *	if (field_read(&field, model, record, &value))
 *		value_put(out, &value);
 *
 * A new field is one row in table.c.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/field/value.h"
#include "lib/model/stack.h"

#define PAYLOAD_PREFIX "fields."
#define SPAN_PREFIX "span."
#define UNKNOWN_NAME "[unknown]"

/* All that a field's value depends on, and so how often it has to be worked out. */
enum field_basis {
	BASIS_SAMPLE,
	BASIS_THREAD, /* and the name that it has at the time */
	BASIS_EVENT, /* which has one machine */
	BASIS_FRAME, /* each frame has a value, and a sample has that of its address */
	BASIS_STACK,
};

/* A function at a frame: the real one or an inlined one, and a line in it. */
struct frame_function {
	frame_id frame;
	struct source_frame source;
};

/* What a field is read from. One with BASIS_FRAME has the function, and any other the record. */
struct field_subject {
	const struct model *model;
	const struct record *record;
	struct frame_function function;
};

struct field;

/* False if the subject lacks the field. `value` comes zeroed, but for the form. */
typedef bool field_reader(struct field *field, const struct field_subject *subject,
			  struct value *value);

/* A row of the table. A name that ends in a dot is a family, such as "labels.". */
struct field_kind {
	const char *name, *alias;
	enum field_basis basis;
	enum value_form form;
	field_reader *read;
	const char *heading; /* of a column of text, if that is not the name */
	enum name_level needs; /* without which it is not known */
	enum sample_field member; /* if it is just that number of the sample; else 0 */
};

/* The rows with a `member` come first, and the last has no name. */
extern const struct field_kind field_kinds[];

/* A field that somebody has named, with what reading it has cached. */
struct field {
	const struct field_kind *kind;
	char *name; /* as typed */
	char *member; /* what follows the dot of a family, less any index */
	int item; /* N in fields.NAME[N]; else -1 */
	const struct field_kind *fallback; /* for the events that lack the payload; or NULL */

	MEMO(struct bound_field {
		bool is_known;
		enum value_form form;
		const struct event_field *field;
	}) by_event;
	MEMO(uint32_t) depths;
	VECTOR(uint32_t) path;
	struct buffer text;
};

void field_deinit(struct field *field);

/* Whether the table has the name, or its family. */
bool field_is_listed(const char *name);

/* The error suggests the nearest name. Deinitialize the field even then. */
MUST_CHECK struct error *field_parse(struct field *field, struct bytes name);

/*
 * The same, but an event's own field needs no "fields." before it. Where the table has that name
 * too, as it has id, flags and addr, the event's comes first, unless it is a thread's, a frame's,
 * the CPU or the time.
 */
MUST_CHECK struct error *field_parse_loosely(struct field *field, struct bytes name);

static inline bool field_is(const struct field *field, const char *name)
{
	return !strcmp(field->kind->name, name);
}

static inline bool field_is_payload(const struct field *field)
{
	return field->kind->form == FORM_ANY;
}

/* The row of the table that says most about it. */
static inline const struct field_kind *field_row(const struct field *field)
{
	return field->fallback ? field->fallback : field->kind;
}

/* The form of the field in an event's samples. False for a payload that the event lacks. */
bool field_form_in(struct field *field, const struct event *event, enum value_form *form);

/* Fails for a payload that none of the model's events has, and suggests the nearest name. */
MUST_CHECK struct error *field_check_known(struct field *field, const struct model *model);

/* Where a sample's self weight goes: its address, or else the leaf of its stack. 0 for none. */
static inline frame_id sample_frame(const struct model *model, const struct sample *sample)
{
	return sample->ip ? sample->ip : model_stack(model, sample->stack)->frame;
}

/* What stands for a whole frame: its real function, at the innermost line. */
struct frame_function frame_real_function(const struct model *model, frame_id frame);

/* Reading. A value lasts until the next read of the field or of a record. */

/* Of a field with BASIS_FRAME. */
bool field_read_function(struct field *field, const struct model *model,
			 const struct frame_function *function, struct value *value);

/* False if the sample lacks the field. */
static inline bool field_read(struct field *field, const struct model *model,
			      const struct record *record, struct value *value)
{
	struct field_subject subject = { model, record };

	if (field->kind->basis == BASIS_FRAME) {
		subject.function = frame_real_function(model, sample_frame(model, &record->sample));
		return field_read_function(field, model, &subject.function, value) &&
		       subject.function.frame;
	}
	*value = (struct value){ .form = field->kind->form };
	return field->kind->read(field, &subject, value);
}

/* For table.c: the reader of fields.NAME. */
field_reader field_read_payload;

/* As the field `mode` spells it. NULL if the mode is not known. */
const char *cpu_mode_name(enum cpu_mode mode);
