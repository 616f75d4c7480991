/* An event's payload as text: by its "print fmt", or else field by field. */
#include "lib/tracepoint/text.h"

#include "lib/base/text.h"
#include "lib/model/sample.h"
#include "lib/tracepoint/template.h"

struct tracepoint_text {
	const struct event *event;
	struct print_template *template; /* NULL if there is no usable format */
};

struct tracepoint_text *tracepoint_text_create(const struct event *event,
					       const struct tracepoint_kernel *kernel)
{
	struct tracepoint_text *text = xnew(struct tracepoint_text);

	text->event = event;
	text->template = print_template_compile(event, kernel);
	return text;
}

void tracepoint_text_destroy(struct tracepoint_text *text)
{
	if (!text)
		return;
	if (text->template)
		print_template_destroy(text->template);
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
	} else if (field->type >= FIELD_BYTES) {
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

void tracepoint_text_put(struct tracepoint_text *text, const struct sample *sample,
			 struct buffer *out)
{
	const struct event *event = text->event;
	size_t start = out->size;
	bool formatted = text->template && print_template_put(text->template, sample, out);
	struct field_value value;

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
