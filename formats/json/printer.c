/* JSON Lines: one object for each sample. */
#include "formats/json/printer.h"

#include "formats/frame_texts.h"
#include "formats/json/json.h"

struct json_printer {
	struct printer printer;
	const struct model *model;
	struct frame_texts frames;
};

static void put_source(const struct model *model, frame_id id, const struct source_frame *source,
		       struct buffer *out)
{
	const struct frame *frame = model_frame(model, id);
	const struct names *names = &model_frame_location(model, id)->names;
	const struct object *object = model_frame_object(model, id);

	buffer_put_byte(out, '{');
	json_hex(out, "ip", frame->address);
	if (object)
		json_string(out, "dso", object->name);
	if (names->has_vaddr)
		json_hex(out, "vaddr", names->vaddr + frame->is_return);
	if (source->name)
		json_bytes(out, "sym", model_string(model, source->name));
	if (names->function)
		json_unsigned(out, "symoff", frame_symbol_offset(model, id));
	if (source->file)
		json_bytes(out, "file", model_string(model, source->file));
	if (source->line)
		json_unsigned(out, "line", source->line);
	if (source->inlined)
		json_bool(out, "inlined", true);
	if (frame->origin > FRAME_CFI)
		json_string(out, "via", frame_origin_name(frame->origin));
	buffer_put_byte(out, '}');
}

static void put_frame(void *context, frame_id id, struct buffer *out)
{
	const struct model *model = context;

	location_for_each_source(source, model, model_frame_location(model, id)) {
		put_source(model, id, &source, out);
		if (source.inlined)
			buffer_put_byte(out, ',');
	}
}

static void put_envelope(const struct record *record, struct buffer *out)
{
	if (record->has_time)
		json_unsigned(out, "time", record->time);
	if (record->late)
		json_bool(out, "late", true);
	if (record->has_cpu)
		json_unsigned(out, "cpu", record->cpu);
	if (record->thread) {
		json_signed(out, "pid", record->thread->pid);
		json_signed(out, "tid", record->thread->tid);
		json_string(out, "comm", record->thread->comm);
	}
}

static void put_field(const struct event_field *field, const struct field_value *value,
		      struct buffer *out)
{
	size_t count = field->item_size ? value->bytes.size / field->item_size : 1;

	json_string(out, NULL, field->name);
	buffer_put_byte(out, ':');
	if (field->type == FIELD_STRING) {
		json_put_string(out, value->bytes);
		return;
	}
	if (field->type == FIELD_BYTES) {
		buffer_put_byte(out, '"');
		buffer_put_hex_bytes(out, value->bytes);
		buffer_put_byte(out, '"');
		return;
	}
	buffer_put_string(out, field->item_size ? "[" : "");
	for (size_t i = 0; i < count; i++) {
		uint64_t number = field->item_size ? field_item(field, value, i) : value->number;

		buffer_put_string(out, i ? "," : "");
		if (field->type == FIELD_SIGNED) {
			buffer_put_signed(out, (int64_t)number, 0);
		} else if (field->type == FIELD_UNSIGNED) {
			buffer_put_decimal(out, number, 0);
		} else {
			buffer_put_string(out, "\"0x");
			buffer_put_hex(out, number, 0);
			buffer_put_byte(out, '"');
		}
	}
	buffer_put_string(out, field->item_size ? "]" : "");
}

static void put_fields(const struct record *record, struct buffer *out)
{
	struct field_value value;

	json_open(out, "fields", '{');
	vector_for_each(field, &record->event->fields)
		if (event_read_field(record->event, field, &record->sample, &value))
			put_field(field, &value, out);
	buffer_put_byte(out, '}');
}

static void put_sample(struct json_printer *printer, const struct record *record,
		       struct buffer *out)
{
	const struct sample *sample = &record->sample;

	json_string(out, "event", record->event->name);
	put_envelope(record, out);
	if (sample_has(sample, SAMPLE_PERIOD))
		json_unsigned(out, "period", sample->period);
	if (sample->ip)
		json_hex(out, "ip", model_frame(printer->model, sample->ip)->address);
	if (sample_has(sample, SAMPLE_ADDR))
		json_hex(out, "addr", sample->addr);
	if (record->event->fields.count)
		put_fields(record, out);
	if (sample->stack_end)
		json_string(out, "stack_end", stack_end_name(sample->stack_end));
	if (!sample->stack && !sample->ip)
		return;
	/* With no stack, the address is a stack of one: that is where its names are. */
	json_open(out, "stack", '[');
	if (!sample->stack)
		frame_texts_put(&printer->frames, sample->ip, out);
	stack_for_each(id, printer->model, sample->stack) {
		json_next(out, NULL);
		frame_texts_put(&printer->frames, model_stack(printer->model, id)->frame, out);
	}
	buffer_put_byte(out, ']');
}

static void json_print(struct printer *base, const struct record *record, struct buffer *out)
{
	if (record->type != RECORD_SAMPLE)
		return;
	buffer_put_string(out, "{\"type\":\"sample\"");
	put_sample(container_of(base, struct json_printer, printer), record, out);
	buffer_put_string(out, "}\n");
}

static void json_destroy(struct printer *base)
{
	struct json_printer *printer = container_of(base, struct json_printer, printer);

	frame_texts_deinit(&printer->frames);
	free(printer);
}

struct printer *json_printer_create(const struct model *model)
{
	struct json_printer *printer = xnew(struct json_printer);

	printer->printer = (struct printer){ json_print, json_destroy };
	printer->model = model;
	printer->frames = (struct frame_texts){ .model = model,
						.print = put_frame,
						.context = (void *)model };
	return &printer->printer;
}
