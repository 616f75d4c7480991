/* What was sampled, and the typed fields of its payload. */
#include "lib/model/event.h"

#include <linux/perf_event.h>

#include "lib/base/cursor.h"
#include "lib/model/machine.h"
#include "lib/model/sample.h"

void event_destroy(struct event *event)
{
	vector_for_each(field, &event->fields)
		free(field->name);
	vector_deinit(&event->fields);
	vector_deinit(&event->ids);
	bytes_free(event->attr_bytes);
	free(event->format);
	free(event->name);
	free(event);
}

void event_set_name(struct event *event, struct bytes name)
{
	free(event->name);
	event->name = bytes_to_string(name);
}

void event_set_attr(struct event *event, struct bytes attr)
{
	struct perf_event_attr known = {};

	if (attr.size)
		memcpy(&known, attr.data, min(attr.size, sizeof(known)));
	bytes_free(event->attr_bytes);
	event->attr_bytes = bytes_clone(attr);
	event->attr = (struct event_attr){
		.type = le32toh(known.type),
		.config = le64toh(known.config),
		.config1 = le64toh(known.config1),
		.config2 = le64toh(known.config2),
		.period = le64toh(known.sample_period),
		.sample_type = le64toh(known.sample_type),
		.read_format = le64toh(known.read_format),
		.branch_sample_type = le64toh(known.branch_sample_type),
		/* The bit fields have no address; they fill the word after read_format. */
		.flags = load_le64((uint8_t *)&known +
				   offsetof(struct perf_event_attr, read_format) + 8),
		.user_regs = le64toh(known.sample_regs_user),
		.intr_regs = le64toh(known.sample_regs_intr),
	};
}

void event_add_field(struct event *event, struct bytes name, struct event_field field)
{
	field.name = bytes_to_string(name);
	vector_push(&event->fields, field);
}

const struct event_field *event_find_field(const struct event *event, const char *name)
{
	vector_for_each(field, &event->fields)
		if (!strcmp(field->name, name))
			return field;
	return NULL;
}

static uint64_t load_number(const uint8_t *at, size_t size, bool is_signed, bool big_endian)
{
	switch (size) {
	case 1: return is_signed ? (uint64_t)(int8_t)*at : *at;
	case 2:
		return is_signed ? (uint64_t)(int16_t)load_u16(at, big_endian) :
				   load_u16(at, big_endian);
	case 4:
		return is_signed ? (uint64_t)(int32_t)load_u32(at, big_endian) :
				   load_u32(at, big_endian);
	case 8: return load_u64(at, big_endian);
	default: return 0;
	}
}

bool event_read_field(const struct event *event, const struct event_field *field,
		      const struct sample *sample, struct field_value *value)
{
	bool added = field->place == FIELD_IN_ADDED;
	struct cursor payload = cursor_over(added ? sample->added : sample->raw, 0,
					    !added && event->machine->big_endian);
	struct cursor cursor = payload;
	uint64_t size = field->size;

	cursor_skip(&cursor, field->offset);
	if (field->place == FIELD_DATA_LOC || field->place == FIELD_REL_LOC) {
		uint32_t place = cursor_u32(&cursor);

		if (field->place == FIELD_DATA_LOC && !cursor.failed)
			cursor = payload;
		cursor_skip(&cursor, place & 0xffff);
		size = place >> 16;
	} else if (!size) {
		size = cursor_left(&cursor);
	}

	struct bytes bytes = cursor_bytes(&cursor, size);

	*value = (struct field_value){
		.bytes = field->type == FIELD_STRING ? bytes_until_nul(bytes) : bytes,
		.big_endian = cursor.big_endian,
	};
	if (field_is_number(field))
		value->number = load_number(bytes.data, bytes.size, field->type == FIELD_SIGNED,
					    cursor.big_endian);
	return !cursor.failed && field->place <= FIELD_IN_ADDED;
}

uint64_t field_item(const struct event_field *field, const struct field_value *value, size_t index)
{
	return load_number(value->bytes.data + index * field->item_size, field->item_size,
			   field->type == FIELD_SIGNED, value->big_endian);
}
