/* An event's payload as text: by a template if that will do, else by libtraceevent. */
#include "lib/tracepoint/text.h"

#include "lib/base/text.h"
#include "lib/model/sample.h"
#include "lib/tracepoint/format.h"
#include "lib/tracepoint/interpreter.h"
#include "lib/tracepoint/template.h"

struct tracepoint_text {
	const struct event *event;
	struct print_template *template;
	struct print_interpreter *interpreter;
	struct tracepoint_kernel kernel;
	bool wants_interpreter; /* it is made at the first payload */
};

struct tracepoint_text *tracepoint_text_create(const struct event *event,
					       const struct tracepoint_kernel *kernel)
{
	struct tracepoint_text *text = xnew(struct tracepoint_text);

	text->event = event;
	text->kernel = *kernel;
	if (!tracepoint_format_value(bytes_of_string(event->format), "print fmt:").size)
		return text;
	text->template = print_template_compile(event);
	text->wants_interpreter = !text->template;
	return text;
}

void tracepoint_text_destroy(struct tracepoint_text *text)
{
	if (!text)
		return;
	if (text->template)
		print_template_destroy(text->template);
	if (text->interpreter)
		print_interpreter_destroy(text->interpreter);
	free(text);
}

static void put_number(enum field_type type, uint64_t number, struct buffer *out)
{
	if (type == FIELD_SIGNED) {
		buffer_put_signed(out, (int64_t)number, 0);
	} else if (type == FIELD_UNSIGNED) {
		buffer_put_decimal(out, number, 0);
	} else {
		buffer_put_string(out, "0x");
		buffer_put_hex(out, number, 0);
	}
}

void tracepoint_put_value(const struct event_field *field, const struct field_value *value,
			  struct buffer *out)
{
	if (field->type == FIELD_STRING) {
		text_escape(out, value->bytes, NULL);
	} else if (field->type == FIELD_BYTES) {
		buffer_put_hex_bytes(out, value->bytes);
	} else if (!field->item_size) {
		put_number(field->type, value->number, out);
	} else {
		buffer_put_byte(out, '{');
		for (size_t i = 0; i < value->bytes.size / field->item_size; i++) {
			buffer_put_string(out, i ? "," : "");
			put_number(field->type, field_item(field, value, i), out);
		}
		buffer_put_byte(out, '}');
	}
}

/* Whether the library may be shown the payload: it does not check the bounds of all fields. */
static bool payload_is_whole(const struct event *event, const struct sample *sample)
{
	struct field_value value;

	vector_for_each(field, &event->fields)
		if (field->place != FIELD_IN_ADDED &&
		    !event_read_field(event, field, sample, &value))
			return false;
	return sample->raw.size;
}

void tracepoint_text_put(struct tracepoint_text *text, const struct sample *sample,
			 struct buffer *out)
{
	const struct event *event = text->event;
	size_t start = out->size;
	bool formatted = text->template && print_template_put(text->template, sample, out);
	struct field_value value;

	if (unlikely(text->wants_interpreter) && payload_is_whole(event, sample)) {
		text->interpreter = print_interpreter_create(event, &text->kernel, sample->raw);
		text->wants_interpreter = false;
	}
	if (text->interpreter && payload_is_whole(event, sample)) {
		print_interpreter_put(text->interpreter, sample->raw, out);
		formatted = true;
	}
	vector_for_each(field, &event->fields) {
		if ((formatted && field->place != FIELD_IN_ADDED) ||
		    !event_read_field(event, field, sample, &value))
			continue;
		buffer_put_string(out, out->size > start ? " " : "");
		text_escape(out, bytes_of_string(field->name), NULL);
		buffer_put_byte(out, '=');
		tracepoint_put_value(field, &value, out);
	}
}
