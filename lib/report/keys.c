/* What a report's rows are told apart by. */
#include "lib/report/keys.h"

#include "lib/base/text.h"
#include "lib/report/paths.h"

void sort_keys_deinit(struct sort_keys *keys)
{
	vector_for_each(key, &keys->all)
		field_deinit(&key->field);
	vector_deinit(&keys->all);
	*keys = (struct sort_keys){};
}

static struct error *parse_key(struct sort_key *key, struct bytes name)
{
	struct field *field = &key->field;
	/* As in perf report, pid is the thread. */
	bool is_pid = bytes_equal(name, bytes_of_string("pid"));

	TRY(field_parse_loosely(field, is_pid ? bytes_of_string("tid") : name));
	if (is_pid)
		field->name[0] = 'p'; /* the column keeps the name that was typed */
	key->heading = is_pid ? "Pid" : field_row(field)->heading ?: field->name;
	key->is_shortened = field_is(field, "srcline") || field_is(field, "srcfile");
	return NULL;
}

static struct error *add_key(struct sort_keys *keys, struct bytes name)
{
	vector_for_each(key, &keys->all)
		if (bytes_equal(name, bytes_of_string(key->field.name)))
			return NULL;
	vector_push(&keys->all, (struct sort_key){});

	struct sort_key *key = &vector_last(&keys->all);

	TRY(parse_key(key, name));

	const struct field_kind *kind = field_row(&key->field);

	if (kind->form == FORM_TIME || kind->form == FORM_WALL_TIME) {
		if (keys->time)
			return error_new("give only one of time and tod");
		keys->time = keys->all.count;
		return NULL;
	}
	keys->has_frame |= kind->basis == BASIS_FRAME;
	keys->needs_names |= kind->needs != NAMES_NONE;
	keys->has_symbol |= field_is(&key->field, "sym");
	keys->has_more_than_thread |= kind->basis != BASIS_FRAME && kind->basis != BASIS_THREAD &&
				      !field_is(&key->field, "host");
	return NULL;
}

struct error *sort_keys_parse(struct sort_keys *keys, const char *list)
{
	for (const char *at = list;; at++) {
		size_t size = strcspn(at, ",");
		struct bytes name = text_trim(bytes_of(at, size));

		if (!name.size)
			return error_new("'%s' has an empty key", list);
		TRY(add_key(keys, name));
		at += size;
		if (!*at)
			return NULL;
	}
}

static bool is_decimal(enum value_form form)
{
	return form == FORM_DECIMAL || form == FORM_DURATION || form == FORM_TIME;
}

struct error *sort_keys_bind(struct sort_keys *keys, const struct model *model)
{
	vector_for_each(key, &keys->all) {
		struct field *field = &key->field;
		size_t found = 0, numbers = 0;

		TRY(field_check_known(field, model));
		vector_for_each(event, &model->events) {
			enum value_form form;

			if (!field_form_in(field, *event, &form))
				continue;
			found++;
			numbers += is_decimal(form);
			if (field->fallback && event_find_field(*event, field->name))
				key->heading = field->name;
		}
		key->is_number = found && numbers == found;
	}
	return NULL;
}

uint64_t sort_keys_slice(struct sort_keys *keys, const struct model *model,
			 const struct record *record)
{
	struct value value;

	if (likely(!keys->time))
		return 0;
	if (!field_read(&keys->all.items[keys->time - 1].field, model, record, &value)) {
		keys->lacked_time = true;
		return SLICE_NONE;
	}
	return value.number.bits - value.number.bits % keys->quantum;
}

void sort_keys_put_slice(const struct sort_keys *keys, uint64_t slice, struct buffer *out)
{
	if (slice == SLICE_NONE)
		return;
	value_put(out,
		  &(struct value){ keys->all.items[keys->time - 1].field.kind->form, { slice } });
	/* Microseconds as in perf, unless the slices are finer. */
	out->size -= keys->quantum % 1000 ? 0 : 3;
}

static void put_value(const struct sort_key *key, const struct value *value, struct buffer *out)
{
	if (value->form == FORM_PATH && key->is_shortened)
		path_put_tidy(out, value->text);
	else if (field_is(&key->field, "dso"))
		buffer_put_bytes(out, path_last_parts(value->text, 1));
	else if (!value->is_unknown || !form_is_number(value->form))
		value_put(out, value);
}

void sort_keys_put_function(struct sort_keys *keys, const struct model *model,
			    const struct frame_function *function, struct buffer *out)
{
	struct value value;

	vector_for_each(key, &keys->all) {
		if (!sort_key_is_of_frame(key))
			continue;
		if (field_read_function(&key->field, model, function, &value))
			put_value(key, &value, out);
		buffer_put_byte(out, '\0');
	}
	/* Two functions of one name are two rows, as in perf. This part is never shown. */
	if (keys->has_symbol && function->source.name && !function->source.inlined) {
		const struct location *location = model_frame_location(model, function->frame);
		const struct object *object = model_object(model, location->key.object);

		buffer_put_string(out, object ? object_basename(object) : "");
		buffer_put_le64(out, model_function(model, location->names.function)->start);
	}
}

void sort_keys_put_sample(struct sort_keys *keys, const struct model *model,
			  const struct record *record, struct buffer *out)
{
	struct value value;

	vector_for_each(key, &keys->all) {
		if (sort_key_is_of_frame(key) || sort_key_is_time(keys, key))
			continue;
		if (field_read(&key->field, model, record, &value))
			value_put(out, &value);
		else if (field_is(&key->field, "comm"))
			buffer_put_string(out, UNKNOWN_NAME);
		buffer_put_byte(out, '\0');
	}
}
