/* Text as perf script prints it. */
#include "formats/text/printer.h"

#include <linux/perf_event.h>

#include "formats/frame_texts.h"
#include "lib/base/text.h"

struct text_printer {
	struct printer printer;
	const struct model *model;
	struct frame_texts frames;
	size_t events_measured, event_width;
};

static void put_padded(struct buffer *out, const char *text, size_t width)
{
	buffer_fill(out, ' ', width - min(strlen(text), width));
	text_escape(out, bytes_of_string(text), NULL);
}

/* "symbol+0xoffset (object)" */
static void put_names(const struct model *model, frame_id id, const struct source_frame *source,
		      uint64_t adjustment, struct buffer *out)
{
	const struct object *object = model_frame_object(model, id);

	buffer_put_byte(out, ' ');
	text_escape(out,
		    source->name ? model_string(model, source->name) : bytes_of_string("[unknown]"),
		    NULL);
	if (source->name && model_frame_location(model, id)->names.function) {
		buffer_put_string(out, "+0x");
		buffer_put_hex(out, frame_symbol_offset(model, id) - adjustment, 0);
	}
	buffer_put_string(out, " (");
	text_escape(out,
		    bytes_of_string(source->inlined ? "inlined" :
				    object	    ? object->name :
						      "[unknown]"),
		    NULL);
	buffer_put_byte(out, ')');
}

static void put_stack_frame(void *context, frame_id id, struct buffer *out)
{
	const struct model *model = context;
	const struct frame *frame = model_frame(model, id);
	const struct location *location = model_frame_location(model, id);
	const struct object *object = model_frame_object(model, id);
	bool in_file = object && (object->identity.kind == OBJECT_FILE ||
				  object->identity.kind == OBJECT_VDSO);
	/* perf shows file offsets, and puts the return addresses that it unwound inside the call.
	 */
	uint64_t adjustment = frame->is_return && frame->origin != FRAME_RECORDED;
	uint64_t address = (in_file ? location->key.offset + frame->is_return : frame->address) -
			   adjustment;

	location_for_each_source(source, model, location) {
		buffer_put_byte(out, '\t');
		buffer_put_hex(out, address, 16);
		put_names(model, id, &source, adjustment, out);
		buffer_put_byte(out, '\n');
	}
}

static size_t event_width(struct text_printer *printer)
{
	const struct model *model = printer->model;

	while (printer->events_measured < model->events.count) {
		size_t width = strlen(model->events.items[printer->events_measured++]->name);

		printer->event_width = max(printer->event_width, width);
	}
	return printer->event_width;
}

static void put_heading(struct text_printer *printer, const struct record *record,
			struct buffer *out)
{
	const struct event_attr *attr = &record->event->attr;

	if (record->thread) {
		put_padded(out, record->thread->comm,
			   sample_has(&record->sample, SAMPLE_STACK) ? 0 : 16);
		buffer_put_byte(out, ' ');
		buffer_put_signed(out, record->thread->tid, 5);
		buffer_put_byte(out, ' ');
	}
	if (record->has_cpu) {
		buffer_put_byte(out, '[');
		buffer_put_zero_padded(out, record->cpu, 3);
		buffer_put_string(out, "] ");
	}
	if (record->has_time) {
		buffer_put_decimal(out, record->time / NSEC_PER_SEC, 5);
		buffer_put_byte(out, '.');
		buffer_put_zero_padded(out, record->time % NSEC_PER_SEC / 1000, 6);
		buffer_put_string(out, ": ");
	}
	if (attr->type != PERF_TYPE_TRACEPOINT) {
		buffer_put_decimal(out, record->sample.period, 10);
		buffer_put_byte(out, ' ');
	}
	put_padded(out, record->event->name, event_width(printer));
	buffer_put_string(out, ": ");
}

static void text_print(struct printer *base, const struct record *record, struct buffer *out)
{
	struct text_printer *printer = container_of(base, struct text_printer, printer);
	const struct model *model = printer->model;
	const struct sample *sample = &record->sample;

	if (record->type != RECORD_SAMPLE)
		return;
	put_heading(printer, record, out);
	if (sample_has(sample, SAMPLE_STACK)) {
		buffer_put_byte(out, '\n');
		stack_for_each(id, model, sample->stack)
			frame_texts_put(&printer->frames, model_stack(model, id)->frame, out);
	} else if (sample->ip && record->event->attr.type != PERF_TYPE_TRACEPOINT) {
		struct source_frame real = {
			.name = location_symbol(model, model_frame_location(model, sample->ip))
		};

		buffer_put_hex(out, model_frame(model, sample->ip)->address, 17);
		put_names(model, sample->ip, &real, 0, out);
	}
	buffer_put_byte(out, '\n');
}

static void text_destroy(struct printer *base)
{
	struct text_printer *printer = container_of(base, struct text_printer, printer);

	frame_texts_deinit(&printer->frames);
	free(printer);
}

struct printer *text_printer_create(const struct model *model)
{
	struct text_printer *printer = xnew(struct text_printer);

	printer->printer = (struct printer){ text_print, text_destroy };
	printer->model = model;
	printer->frames = (struct frame_texts){ .model = model,
						.print = put_stack_frame,
						.context = (void *)model };
	return &printer->printer;
}
