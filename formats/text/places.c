/* Addresses and their names: the sample's own, its stack, its target and its branches. */
#include "formats/text/parts.h"
#include "lib/base/text.h"
#include "lib/field/field.h"

#define FRAME_FIELDS                                                              \
	(BIT(PRINT_SYM) | BIT(PRINT_SYMOFF) | BIT(PRINT_DSO) | BIT(PRINT_DSOFF) | \
	 BIT(PRINT_SRCLINE))

#define CALL_OBJECT_WIDTH 40
#define CALL_DEPTH_MAX 256

/* One function at a frame, as it is to be shown. */
struct shown_frame {
	const struct text_printer *printer;
	print_fields fields;
	frame_id frame;
	struct source_frame source;
};

/* perf shows the return addresses that it unwound as the last byte of their call. */
static uint64_t step_back(const struct frame *frame)
{
	return frame->is_return && frame->origin != FRAME_RECORDED &&
	       frame->origin != FRAME_DECODED;
}

/* The offset in its file, where there is one. */
static uint64_t relative_address(const struct model *model, frame_id id)
{
	const struct frame *frame = model_frame(model, id);
	const struct object *object = model_frame_object(model, id);
	bool in_file = object && (object->identity.kind == OBJECT_FILE ||
				  object->identity.kind == OBJECT_VDSO);

	return (in_file ? model_frame_location(model, id)->key.offset + frame->is_return :
			  frame->address) -
	       step_back(frame);
}

/* The real function, with the innermost line. */
static struct shown_frame real_function(const struct text_line *line, frame_id id)
{
	return (struct shown_frame){ line->printer, line->fields, id,
				     frame_real_function(line->printer->model, id).source };
}

static void put_symbol(const struct shown_frame *shown, struct buffer *out)
{
	const struct model *model = shown->printer->model;

	if (!shown->source.name) {
		buffer_put_string(out, "[unknown]");
		return;
	}
	text_escape(out, model_string(model, shown->source.name), NULL);
	if ((shown->fields & BIT(PRINT_SYMOFF)) &&
	    model_frame_location(model, shown->frame)->names.function) {
		buffer_put_string(out, "+0x");
		buffer_put_hex(out,
			       frame_symbol_offset(model, shown->frame) -
				       step_back(model_frame(model, shown->frame)),
			       0);
	}
}

static void put_object(const struct shown_frame *shown, struct buffer *out)
{
	const struct model *model = shown->printer->model;
	const struct object *object = model_frame_object(model, shown->frame);

	buffer_put_byte(out, '(');
	text_escape(out, bytes_of_string(object ? object->label : "[unknown]"), NULL);
	if (object && (shown->fields & BIT(PRINT_DSOFF))) {
		buffer_put_string(out, "+0x");
		buffer_put_hex(out, relative_address(model, shown->frame), 0);
	}
	buffer_put_byte(out, ')');
}

static void put_source_line(const struct shown_frame *shown, struct buffer *out)
{
	const struct model *model = shown->printer->model;
	const struct object *object = model_frame_object(model, shown->frame);
	const struct location *location = model_frame_location(model, shown->frame);
	const char *file = model_text(model, shown->source.file), *slash = strrchr(file, '/');

	if (!object)
		return;
	buffer_put_string(out, "\n  ");
	if (*file) {
		bool whole = !slash || shown->printer->options->full_paths;

		text_escape(out, bytes_of_string(whole ? file : slash + 1), NULL);
		buffer_put_byte(out, ':');
		buffer_put_decimal(out, shown->source.line, 0);
		return;
	}

	bool has_vaddr = location->names.has_vaddr && object->identity.kind == OBJECT_FILE;
	const struct frame *frame = model_frame(model, shown->frame);

	text_escape(out,
		    bytes_of_string(object->label[0] == '/' ? object_basename(object) :
							      object->label),
		    NULL);
	buffer_put_byte(out, '[');
	buffer_put_hex(out,
		       has_vaddr ? location->names.vaddr + frame->is_return - step_back(frame) :
				   relative_address(model, shown->frame),
		       0);
	buffer_put_byte(out, ']');
}

static void put_names(const struct shown_frame *shown, struct buffer *out)
{
	if (shown->fields & BIT(PRINT_SYM)) {
		buffer_put_byte(out, ' ');
		put_symbol(shown, out);
	}
	if ((shown->fields & BIT(PRINT_DSO)) && !shown->source.inlined) {
		buffer_put_byte(out, ' ');
		put_object(shown, out);
	}
	if (shown->fields & BIT(PRINT_SRCLINE))
		put_source_line(shown, out);
	if (shown->source.inlined)
		buffer_put_string(out, " (inlined)");
}

void text_put_stack_frame(void *context, frame_id id, struct buffer *out)
{
	const struct text_printer *printer = context;
	const struct model *model = printer->model;

	location_for_each_source(source, model, model_frame_location(model, id)) {
		buffer_put_byte(out, '\t');
		buffer_put_hex(out, relative_address(model, id), 16);
		put_names(&(struct shown_frame){ printer, printer->frame_fields, id, source }, out);
		buffer_put_byte(out, '\n');
	}
}

static void put_stack(const struct text_line *line, struct buffer *out)
{
	struct text_printer *printer = line->printer;
	uint64_t left = printer->options->max_stack;

	if (unlikely(printer->frame_fields != (line->fields & FRAME_FIELDS))) {
		printer->frame_fields = line->fields & FRAME_FIELDS;
		frame_texts_forget(&printer->frames);
	}
	buffer_put_byte(out, '\n');
	stack_for_each(id, printer->model, line->record->sample.stack) {
		frame_texts_put(&printer->frames, model_stack(printer->model, id)->frame, out);
		if (!--left)
			break;
	}
}

void text_put_ip(const struct text_line *line, struct buffer *out)
{
	if (line->has_stack) {
		put_stack(line, out);
		return;
	}

	struct shown_frame shown = real_function(line, line->record->sample.ip);

	buffer_put_hex(out, model_frame(line->printer->model, shown.frame)->address, 17);
	put_names(&shown, out);
}

void text_put_addr(const struct text_line *line, struct buffer *out)
{
	const struct sample *sample = &line->record->sample;
	struct shown_frame shown = real_function(line, sample->target);

	buffer_put_hex(out, sample->addr, 16);
	shown.fields &= ~BIT(PRINT_SRCLINE);
	if (sample_has(sample, SAMPLE_TARGET))
		put_names(&shown, out);
}

void text_put_branch_target(const struct text_line *line, struct buffer *out)
{
	buffer_put_string(out, " => ");
	text_put_addr(line, out);
}

/* The function that is called, or that is returned from. */
void text_put_call(const struct text_line *line, struct buffer *out)
{
	const struct sample *sample = &line->record->sample;
	bool enters = sample->flags & (SAMPLE_FLAG_CALL | SAMPLE_FLAG_TRACE_BEGIN);
	struct shown_frame shown = real_function(line, enters ? sample->target : sample->ip);
	size_t start = out->size;

	if (!(sample->flags & (SAMPLE_FLAG_CALL | SAMPLE_FLAG_RETURN | SAMPLE_FLAG_TRACE_BEGIN |
			       SAMPLE_FLAG_TRACE_END)))
		return;
	shown.fields = 0;
	put_object(&shown, out);
	buffer_fill(out, ' ', CALL_OBJECT_WIDTH - min(out->size - start, CALL_OBJECT_WIDTH - 1));
	buffer_fill(out, ' ', 4 * min(line->printer->options->call_depth, CALL_DEPTH_MAX));
	if (shown.source.name)
		put_symbol(&shown, out);
	else if (enters && !sample->addr)
		buffer_put_string(out,
				  sample->flags & SAMPLE_FLAG_SYSCALL ? "[syscall]" : "[untraced]");
	else
		buffer_put_hex(out, model_frame(line->printer->model, shown.frame)->address, 0);
}

static void put_branch_end(const struct text_line *line, frame_id id, struct buffer *out)
{
	const struct model *model = line->printer->model;
	struct shown_frame shown = real_function(line, id);
	bool absolute = line_shows(line, PRINT_BRSTACK);

	shown.fields |= BIT(PRINT_SYMOFF);
	if (!absolute && line_shows(line, PRINT_BRSTACKSYM)) {
		put_symbol(&shown, out);
	} else {
		buffer_put_string(out, "0x");
		buffer_put_hex(out,
			       absolute ? model_frame(model, id)->address :
					  relative_address(model, id),
			       0);
	}
	if (line_shows(line, PRINT_DSO))
		put_object(&shown, out);
}

void text_put_branch_stack(const struct text_line *line, struct buffer *out)
{
	const struct sample *sample = &line->record->sample;

	for (size_t i = 0; i < sample->branch_count; i++) {
		struct branch_facts facts = describe_branch(&sample->branches[i]);

		if (line_shows(line, PRINT_BRSTACK) || !line_shows(line, PRINT_BRSTACKSYM))
			buffer_put_byte(out, ' ');
		put_branch_end(line, sample->branches[i].from, out);
		buffer_put_byte(out, '/');
		put_branch_end(line, sample->branches[i].to, out);
		buffer_put_string(out, facts.predicted ? "/P" : facts.mispredicted ? "/M" : "/-");
		buffer_put_string(out, facts.in_transaction ? "/X" : "/-");
		buffer_put_string(out, facts.aborted ? "/A/" : "/-/");
		buffer_put_decimal(out, facts.cycles, 0);
		buffer_put_byte(out, '/');
		buffer_put_string(out, facts.type);
		buffer_put_byte(out, ' ');
	}
}
