/* What a report's rows are told apart by. A new key is a function and a row. */
#include "lib/report/keys.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "lib/base/text.h"

static void put_sym(const struct model *model, const struct key_subject *place, struct buffer *out)
{
	if (place->source.name)
		buffer_put_string(out, model_text(model, place->source.name));
	else
		location_put_placeholder(model, model_frame_location(model, place->frame), out);
}

static void put_symoff(const struct model *model, const struct key_subject *place,
		       struct buffer *out)
{
	const struct location *location = model_frame_location(model, place->frame);
	struct key_subject real = { place->frame, { .name = location_symbol(model, location) } };

	put_sym(model, &real, out);
	buffer_printf(out, "+0x%" PRIx64, frame_symbol_offset(model, place->frame));
}

static void put_srcline(const struct model *model, const struct key_subject *place,
			struct buffer *out)
{
	if (place->source.file)
		buffer_printf(out, "%s:%" PRIu32, basename(model_text(model, place->source.file)),
			      place->source.line);
	else
		put_symoff(model, place, out);
}

static void put_file(const struct model *model, const struct key_subject *place, struct buffer *out)
{
	buffer_put_string(out,
			  place->source.file ? model_text(model, place->source.file) : "[unknown]");
}

static void put_srcfile(const struct model *model, const struct key_subject *place,
			struct buffer *out)
{
	buffer_put_string(out, place->source.file ?
				       basename(model_text(model, place->source.file)) :
				       "[unknown]");
}

static void put_line(const struct model *model, const struct key_subject *place, struct buffer *out)
{
	if (place->source.line)
		buffer_put_decimal(out, place->source.line, 0);
}

static void put_dso(const struct model *model, const struct key_subject *place, struct buffer *out)
{
	const struct object *object = model_frame_object(model, place->frame);

	buffer_put_string(out, object ? object_basename(object) : "[unknown]");
}

static void put_comm(const struct record *record, struct buffer *out)
{
	buffer_put_string(out, record->thread ? record->thread->comm : "[unknown]");
}

static void put_tid(const struct record *record, struct buffer *out)
{
	if (record->thread)
		buffer_put_signed(out, record->thread->tid, 0);
}

static void put_tgid(const struct record *record, struct buffer *out)
{
	if (record->thread)
		buffer_put_signed(out, record->thread->pid, 0);
}

static void put_cpu(const struct record *record, struct buffer *out)
{
	if (record->has_cpu)
		buffer_put_decimal(out, record->cpu, 0);
}

static void put_host(const struct record *record, struct buffer *out)
{
	buffer_put_string(out, record->machine->hostname ? record->machine->hostname : "[unknown]");
}

static const struct sort_key known_keys[] = {
	{ "sym", "Symbol", false, put_sym },
	{ "symbol", "Symbol", false, put_sym },
	{ "symoff", "Symbol offset", false, put_symoff },
	{ "srcline", "Source line", false, put_srcline },
	{ "srcfile", "Source file", false, put_srcfile },
	{ "file", "File", false, put_file },
	{ "line", "Line", true, put_line },
	{ "dso", "Object", false, put_dso },
	{ "comm", "Command", false, NULL, put_comm },
	{ "pid", "Pid", true, NULL, put_tid }, /* the thread, as in perf report */
	{ "tid", "Tid", true, NULL, put_tid },
	{ "tgid", "Tgid", true, NULL, put_tgid },
	{ "cpu", "CPU", true, NULL, put_cpu },
	{ "host", "Host", false, NULL, put_host },
};

static bool is_field(const struct sort_key *key)
{
	return !key->put_place && !key->put_sample;
}

/* "fields.NAME" reaches a field that has the name of a key. */
static const char *field_name(const struct sort_key *key)
{
	return key->name +
	       (bytes_start_with(bytes_of_string(key->name), "fields.") ? strlen("fields.") : 0);
}

void sort_keys_deinit(struct sort_keys *keys)
{
	vector_deinit(&keys->all);
	strings_deinit(&keys->names);
}

static void add_key(struct sort_keys *keys, const char *name)
{
	struct sort_key key = { name, name };

	for (size_t i = 0; i < ARRAY_SIZE(known_keys); i++)
		if (!strcmp(name, known_keys[i].name))
			key = known_keys[i];
	keys->has_place |= key.put_place != NULL;
	keys->needs_names |= key.put_place && key.put_place != put_dso;
	keys->has_symbol |= key.put_place == put_sym;
	keys->has_more_than_thread |= is_field(&key) || key.put_sample == put_cpu;
	vector_push(&keys->all, key);
}

struct error *sort_keys_parse(struct sort_keys *keys, const char *list)
{
	for (const char *at = list;; at++) {
		size_t size = strcspn(at, ",");
		struct bytes name = text_trim(bytes_of(at, size));

		if (!name.size)
			return error_new("'%s' has an empty key", list);
		if (!strings_find(&keys->names, name))
			add_key(keys,
				strings_text(&keys->names, strings_intern(&keys->names, name)));
		at += size;
		if (!*at)
			return NULL;
	}
}

static struct error *reject_key(const struct sort_key *key, const struct model *model)
{
	VECTOR(const char *) names = {};

	for (size_t i = 0; i < ARRAY_SIZE(known_keys); i++)
		vector_push(&names, known_keys[i].name);
	vector_for_each(event, &model->events)
		vector_for_each(field, &(*event)->fields)
			vector_push(&names, field->name);

	const char *nearest = text_nearest(field_name(key), names.items, names.count);

	vector_deinit(&names);
	if (nearest)
		return error_new("'%s' is no key, and no event's field; did you mean %s?",
				 key->name, nearest);
	return error_new("'%s' is no key, and no event's field; see --help", key->name);
}

struct error *sort_keys_bind(struct sort_keys *keys, const struct model *model)
{
	vector_for_each(key, &keys->all) {
		size_t found = 0, numbers = 0;

		if (!is_field(key))
			continue;
		vector_for_each(event, &model->events) {
			const struct event_field *field = event_find_field(*event, field_name(key));

			found += field != NULL;
			numbers += field && field_is_number(field) && field->type != FIELD_HEX;
		}
		if (!found)
			return reject_key(key, model);
		key->is_number = numbers == found;
	}
	return NULL;
}

void sort_keys_put_place(const struct sort_keys *keys, const struct model *model,
			 const struct key_subject *place, struct buffer *out)
{
	const struct location *location = model_frame_location(model, place->frame);

	vector_for_each(key, &keys->all) {
		if (!key->put_place)
			continue;
		key->put_place(model, place, out);
		buffer_put_byte(out, '\0');
	}
	/* Two functions of one name are two rows, as in perf. This part is never shown. */
	if (keys->has_symbol && place->source.name && !place->source.inlined) {
		put_dso(model, place, out);
		buffer_put_le64(out, model_function(model, location->names.function)->start);
	}
}

static void put_field(const struct sort_key *key, const struct record *record, struct buffer *out)
{
	const struct event_field *field = event_find_field(record->event, field_name(key));
	struct field_value value;

	if (!field || !event_read_field(record->event, field, &record->sample, &value))
		return;
	if (field->type == FIELD_STRING)
		buffer_put_bytes(out, value.bytes);
	else if (!field_is_number(field))
		buffer_put_hex_bytes(out, value.bytes);
	else if (field->type == FIELD_HEX)
		buffer_printf(out, "0x%" PRIx64, value.number);
	else if (field->type == FIELD_SIGNED)
		buffer_put_signed(out, (int64_t)value.number, 0);
	else
		buffer_put_decimal(out, value.number, 0);
}

void sort_keys_put_sample(const struct sort_keys *keys, const struct record *record,
			  struct buffer *out)
{
	vector_for_each(key, &keys->all) {
		if (key->put_place)
			continue;
		if (key->put_sample)
			key->put_sample(record, out);
		else
			put_field(key, record, out);
		buffer_put_byte(out, '\0');
	}
}

bool function_matches(const char *wanted, const char *name)
{
	return *name && (!strcmp(wanted, name) || !fnmatch(wanted, name, 0));
}
