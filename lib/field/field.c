/* From a name to its field, and the fields that are an event's own. */
#include "lib/field/field.h"

#include <limits.h>

#include "lib/base/text.h"

void field_deinit(struct field *field)
{
	free(field->name);
	free(field->member);
	memo_deinit(&field->by_event);
	memo_deinit(&field->depths);
	vector_deinit(&field->path);
	buffer_deinit(&field->text);
	*field = (struct field){};
}

static bool is_family(const struct field_kind *kind)
{
	return bytes_end_with(bytes_of_string(kind->name), ".");
}

static const struct field_kind *find_kind(struct bytes name)
{
	for (const struct field_kind *kind = field_kinds; kind->name; kind++)
		if (is_family(kind) ? bytes_start_with(name, kind->name) :
				      bytes_equal(name, bytes_of_string(kind->name)) ||
					      (kind->alias &&
					       bytes_equal(name, bytes_of_string(kind->alias))))
			return kind;
	return NULL;
}

bool field_is_listed(const char *name)
{
	return find_kind(bytes_of_string(name));
}

/* Among the table's names, and with `model` those of its events' fields. */
static const char *nearest_name(const char *typed, bool in_table, const struct model *model)
{
	VECTOR(const char *) names = {};

	for (const struct field_kind *kind = field_kinds; in_table && kind->name; kind++)
		if (!is_family(kind))
			vector_push(&names, kind->name);
	if (model)
		vector_for_each(event, &model->events)
			vector_for_each(field, &(*event)->fields)
				vector_push(&names, field->name);

	const char *nearest = text_nearest(typed, names.items, names.count);

	vector_deinit(&names);
	return nearest;
}

static struct error *parse_member(struct field *field, const char *text)
{
	size_t size = field_is_payload(field) ? strcspn(text, "[") : strlen(text);
	const char *index = text + size + 1;
	uint64_t item;

	field->member = bytes_to_string(bytes_of(text, size));
	if (!size)
		return error_new("expected a name after '%s'", field->kind->name);
	if (!text[size])
		return NULL;
	if (!text_scan_integer(&index, &item) || strcmp(index, "]") != 0 || item > INT_MAX)
		return error_new("expected an index, as in " PAYLOAD_PREFIX "%s[0]", field->member);
	field->item = (int)item;
	return NULL;
}

/* "span.id" is the payload of just that name. */
static const char *member_of(const struct field *field)
{
	return field->name + (field_is(field, SPAN_PREFIX) ? 0 : strlen(field->kind->name));
}

struct error *field_parse(struct field *field, struct bytes name)
{
	*field = (struct field){ find_kind(name), bytes_to_string(name), .item = -1 };
	if (field->kind)
		return is_family(field->kind) ? parse_member(field, member_of(field)) : NULL;

	const char *nearest = nearest_name(field->name, true, NULL);

	if (nearest)
		return error_new("unknown field '%s'; did you mean '%s'?", field->name, nearest);
	return error_new("unknown field '%s'; an event's own is written " PAYLOAD_PREFIX
			 "%s, and tracepipe-fields(7) lists the rest",
			 field->name, field->name);
}

static bool yields_to_payload(const struct field_kind *kind)
{
	return (kind->basis == BASIS_SAMPLE || kind->basis == BASIS_STACK) && !is_family(kind) &&
	       kind->form != FORM_TIME && kind->form != FORM_WALL_TIME &&
	       strcmp(kind->name, "cpu") != 0;
}

struct error *field_parse_loosely(struct field *field, struct bytes name)
{
	const struct field_kind *kind = find_kind(name);

	if (kind && !yields_to_payload(kind))
		return field_parse(field, name);
	*field = (struct field){ find_kind(bytes_of_string(PAYLOAD_PREFIX)), bytes_to_string(name),
				 .item = -1, .fallback = kind };
	return parse_member(field, field->name);
}

static const struct bound_field *bind_payload(struct field *field, const struct event *event)
{
	struct bound_field *bound = memo_at(&field->by_event, 0, event->id);

	if (likely(bound->is_known))
		return bound;

	const struct event_field *own = event_find_field(event, field->member);

	*bound = (struct bound_field){ true, field_row(field)->form };
	if (!own || (field->item >= 0 && form_of_payload(own) != FORM_ARRAY))
		return bound;
	bound->field = own;
	bound->form = field->item < 0 ? form_of_payload(own) : form_of_item(own);
	return bound;
}

bool field_read_payload(struct field *field, const struct field_subject *subject,
			struct value *value)
{
	const struct bound_field *bound = bind_payload(field, subject->record->event);

	if (!bound->field) {
		value->form = bound->form;
		return field->fallback && field->fallback->read(field, subject, value);
	}
	if (!value_of_payload(subject->record, bound->field, value) ||
	    (field->item >= 0 && (size_t)field->item >= value_item_count(value)))
		return false;
	if (field->item >= 0)
		*value = value_item(value, (size_t)field->item);
	value->form = bound->form;
	return true;
}

bool field_form_in(struct field *field, const struct event *event, enum value_form *form)
{
	const struct bound_field *bound = field_is_payload(field) ? bind_payload(field, event) :
								    NULL;

	*form = bound ? bound->form : field->kind->form;
	return *form != FORM_ANY;
}

struct error *field_check_known(struct field *field, const struct model *model)
{
	if (field_row(field)->form != FORM_ANY)
		return NULL;
	vector_for_each(event, &model->events)
		if (bind_payload(field, *event)->field)
			return NULL;

	const char *prefix = bytes_start_with(bytes_of_string(field->name), PAYLOAD_PREFIX) ?
				     PAYLOAD_PREFIX :
				     "";
	const char *nearest = nearest_name(field->member, !*prefix, model);

	if (nearest && !strcmp(nearest, field->member))
		return error_new("%s%s is no array, so it takes no index", prefix, nearest);
	if (nearest)
		return error_new("no event has %s%s; did you mean %s%s?", prefix, field->member,
				 prefix, nearest);
	return error_new("no event has %s%s; trace-print --json shows their fields", prefix,
			 field->member);
}

struct frame_function frame_real_function(const struct model *model, frame_id frame)
{
	const struct location *location = model_frame_location(model, frame);
	struct frame_function function = { frame, location_innermost(model, location) };

	function.source.name = location_symbol(model, location);
	function.source.inlined = false;
	return function;
}

bool field_read_function(struct field *field, const struct model *model,
			 const struct frame_function *function, struct value *value)
{
	assert(field->kind->basis == BASIS_FRAME);
	*value = (struct value){ .form = field->kind->form };
	return field->kind->read(field, &(struct field_subject){ model, NULL, *function }, value);
}
