/* Gives a sample more fields. */
#include "lib/span/annex.h"

#include <linux/perf_event.h>

void annex_deinit(struct annex *annex)
{
	vector_deinit(&annex->fields);
	buffer_deinit(&annex->values);
	strings_deinit(&annex->layouts);
	vector_deinit(&annex->events);
	buffer_deinit(&annex->key);
}

void annex_begin(struct annex *annex)
{
	annex->fields.count = annex->values.size = 0;
}

void annex_add_number(struct annex *annex, const char *name, enum field_type type, uint64_t number)
{
	vector_push(&annex->fields, (struct annex_field){ "", name, type, sizeof(number) });
	buffer_put_le64(&annex->values, number);
}

void annex_add_flag(struct annex *annex, const char *name, bool flag)
{
	vector_push(&annex->fields, (struct annex_field){ "", name, FIELD_UNSIGNED, 1 });
	buffer_put_byte(&annex->values, flag);
}

void annex_add_text(struct annex *annex, const char *name, struct bytes text, uint32_t size)
{
	vector_push(&annex->fields, (struct annex_field){ "", name, FIELD_STRING, size });
	buffer_put(&annex->values, text.data, min(text.size, size));
	buffer_fill(&annex->values, 0, size - min(text.size, size));
}

static void add_array(struct annex *annex, const char *name, const struct event_field *field,
		      const struct field_value *value)
{
	uint32_t count = (uint32_t)min(value->bytes.size / field->item_size,
				       ANNEX_TEXT_SIZE / sizeof(uint64_t));

	vector_push(&annex->fields,
		    (struct annex_field){ "", name, field->type, count * (uint32_t)sizeof(uint64_t),
					  sizeof(uint64_t) });
	for (size_t i = 0; i < count; i++)
		buffer_put_le64(&annex->values, field_item(field, value, i));
}

void annex_add_copy(struct annex *annex, const char *prefix, const char *name,
		    const struct record *record, const struct event_field *field)
{
	struct field_value value;

	if (!event_read_field(record->event, field, &record->sample, &value))
		return;
	if (field_is_number(field))
		annex_add_number(annex, name, field->type, value.number);
	else if (field->type == FIELD_STRING)
		annex_add_text(annex, name, value.bytes, ANNEX_TEXT_SIZE);
	else if (field->type <= FIELD_HEX && value.bytes.size >= field->item_size)
		add_array(annex, name, field, &value);
	else
		return;
	vector_last(&annex->fields).prefix = prefix;
}

/* A span has a period, whatever the opening sample had. */
static void copy_attr(struct event *event, const struct record *sample)
{
	const struct event *base = sample->event;
	AUTO_BUFFER struct buffer attr = {};

	buffer_put_bytes(&attr, base->attr_bytes);
	if (attr.size < PERF_ATTR_SIZE_VER0)
		buffer_fill(&attr, 0, PERF_ATTR_SIZE_VER0 - attr.size);
	if (sample_has(&sample->sample, SAMPLE_PERIOD))
		store_le64(attr.data + offsetof(struct perf_event_attr, sample_type),
			   base->attr.sample_type | PERF_SAMPLE_PERIOD);
	event_set_attr(event, buffer_view(&attr));
}

static bool has_field(const struct annex *annex, const char *name)
{
	vector_for_each(field, &annex->fields)
		if (bytes_start_with(bytes_of_string(name), field->prefix) &&
		    !strcmp(name + strlen(field->prefix), field->name))
			return true;
	return false;
}

/* The new values go in front of what the sample had added, whose size may vary. */
static struct event *derive_event(const struct annex *annex, const struct record *sample)
{
	const struct event *base = sample->event;
	struct event *event = model_add_event(annex->model, base->machine);
	uint32_t offset = 0;

	event_set_name(event, bytes_of_string(base->name));
	copy_attr(event, sample);
	event->format = base->format ? xstrdup(base->format) : NULL;
	vector_for_each(field, &base->fields) {
		struct event_field copy = *field;

		copy.offset += copy.place == FIELD_IN_ADDED ? (uint32_t)annex->values.size : 0;
		if (!has_field(annex, field->name))
			event_add_field(event, bytes_of_string(field->name), copy);
	}
	vector_for_each(field, &annex->fields) {
		AUTO_FREE char *name = xasprintf("%s%s", field->prefix, field->name);

		event_add_field(event, bytes_of_string(name),
				(struct event_field){ NULL, field->type, FIELD_IN_ADDED, offset,
						      field->size, field->item_size });
		offset += field->size;
	}
	return event;
}

void annex_attach(struct annex *annex, struct record *sample)
{
	annex->key.size = 0;
	buffer_put_le64(&annex->key, sample->event->id);
	buffer_put(&annex->key, annex->fields.items,
		   annex->fields.count * sizeof(struct annex_field));

	string_id layout = strings_intern(&annex->layouts, buffer_view(&annex->key));

	if (unlikely(layout > annex->events.count))
		vector_push(&annex->events, derive_event(annex, sample));
	sample->event = annex->events.items[layout - 1];
	buffer_put_bytes(&annex->values, sample->sample.added);
	sample_set_bytes(&sample->sample, SAMPLE_ADDED, buffer_view(&annex->values));
}
