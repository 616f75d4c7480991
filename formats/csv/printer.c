/* CSV: a line of column names, then a line for each sample. */
#include "formats/csv/printer.h"

#include "formats/csv/cell.h"
#include "formats/frame_texts.h"
#include "formats/payload_texts.h"
#include "formats/read_field.h"
#include "lib/base/text.h"
#include "lib/field/wall_time.h"

#define F(name) BIT(PRINT_##name)
#define DEFAULT_COLUMNS                                                                           \
	(F(COMM) | F(PID) | F(TID) | F(CPU) | F(TIME) | F(PERIOD) | F(EVENT) | F(TRACE) | F(IP) | \
	 F(SYM) | F(DSO))
/* These are lists or dumps, which JSON is for. */
#define NO_COLUMNS                                                                                \
	(F(CALLINDENT) | F(DISASM) | F(MISC) | F(IREGS) | F(UREGS) | F(BRSTACK) | F(BRSTACKSYM) | \
	 F(BRSTACKOFF) | F(IPC) | F(BPF_OUTPUT) | F(SYNTH) | F(DSOFF))

struct csv_printer {
	struct printer printer;
	const struct model *model;
	const struct print_options *options;
	print_fields columns;
	struct field fields[PRINT_FIELD_COUNT]; /* of the columns that the table has */
	bool has_heading;
	struct frame_texts frames;
	struct payload_texts payloads;
	struct cgroup_names cgroups;
	struct buffer cell;
	VECTOR(frame_id) stack;
};

struct error *csv_check_fields(const struct field_choice *choice)
{
	print_fields unfit = field_choice_named(choice) & NO_COLUMNS;

	if (!field_choice_is_uniform(choice))
		return error_new("--csv has one set of columns, so -F takes no class");
	return unfit ? error_new("--csv has no column for %s; --json has every field",
				 print_field_name((enum print_field)__builtin_ctzll(unfit))) :
		       NULL;
}

/* Appends the functions at a location from the outermost in, each after a semicolon. */
static void put_frame(void *context, frame_id id, struct buffer *out)
{
	const struct model *model = context;
	const struct location *location = model_frame_location(model, id);
	VECTOR(string_id) names = {};
	AUTO_BUFFER struct buffer placeholder = {};

	location_put_placeholder(model, location, &placeholder);
	location_for_each_source(source, model, location)
		vector_push(&names, source.name);
	while (names.count) {
		string_id name = vector_pop(&names);

		buffer_put_byte(out, ';');
		text_escape(out, name ? model_string(model, name) : buffer_view(&placeholder), ";");
	}
	vector_deinit(&names);
}

static void put_stack(struct csv_printer *printer, const struct sample *sample, struct buffer *out)
{
	uint64_t limit = printer->options->max_stack;

	stack_for_each(id, printer->model, sample->stack)
		if (!limit || printer->stack.count < limit)
			vector_push(&printer->stack, model_stack(printer->model, id)->frame);
	if (!sample->stack && sample->ip)
		vector_push(&printer->stack, sample->ip);
	if (stack_end_is_cut(sample->stack_end))
		buffer_put_string(out, ";[truncated]");
	while (printer->stack.count)
		frame_texts_put(&printer->frames, vector_pop(&printer->stack), out);
	if (out->size)
		memmove(out->data, out->data + 1, --out->size);
}

static void put_hex(uint64_t value, struct buffer *out)
{
	value_put(out, &(struct value){ FORM_HEX, { value } });
}

/* Appends a cell that is spelled as in perf script, and says whether the column is one. */
static bool put_own(struct csv_printer *printer, const struct record *record,
		    enum print_field column, struct buffer *out)
{
	const struct model *model = printer->model;
	const struct sample *sample = &record->sample;
	const struct names *names = &model_frame_location(model, sample->ip)->names;
	const struct scope *scope = model_scope(model, names->scope);

	switch (column) {
	case PRINT_CGROUP:
		text_escape(out, cgroup_names_find(&printer->cgroups, record), NULL);
		break;
	case PRINT_STACK: put_stack(printer, sample, out); break;
	case PRINT_TRACE:
		payload_texts_put(&printer->payloads, printer->options, record, out);
		break;
	case PRINT_FLAGS: describe_sample_flags(sample->flags, false, out); break;
	case PRINT_SRCLINE:
		text_escape(out, model_string(model, scope->file), NULL);
		if (scope->file)
			buffer_printf(out, ":%u", scope->line);
		break;
	case PRINT_SYMOFF:
		if (names->function)
			put_hex(frame_symbol_offset(model, sample->ip), out);
		break;
	case PRINT_INSNLEN:
		if (sample->insn.size)
			buffer_put_decimal(out, sample->insn.size, 0);
		break;
	case PRINT_INSN:
		buffer_put_string(out, sample->insn.size ? "0x" : "");
		buffer_put_hex_bytes(out, sample->insn);
		break;
	default: return false;
	}
	return true;
}

static void put_field(struct csv_printer *printer, struct field *field, const struct record *record,
		      struct buffer *out)
{
	struct value value;

	if (!print_read_field(printer->options, field, printer->model, record, &value))
		return;
	if (value.form == FORM_WALL_TIME) {
		wall_time_put(out, value.number.bits, printer->options->nanoseconds ? 9 : 6);
	} else if (form_is_text(value.form)) {
		text_escape(&printer->cell, value.text, NULL);
		csv_put_cell(out, buffer_string(&printer->cell));
		printer->cell.size = 0;
	} else {
		value_put(out, &value);
	}
}

static void put_others(struct csv_printer *printer, const struct record *record, struct buffer *out)
{
	vector_for_each(field, &printer->options->fields.others) {
		if (record)
			put_field(printer, field, record, out);
		else
			csv_put_cell(out, field->name);
		buffer_put_byte(out, ',');
	}
	out->size--;
}

/* With no record, the headings. */
static void put_row(struct csv_printer *printer, const struct record *record, struct buffer *out)
{
	for (print_fields left = printer->columns; left;) {
		enum print_field column = (enum print_field)__builtin_ctzll(left);

		printer->cell.size = 0;
		if (column == PRINT_OTHERS)
			put_others(printer, record, out);
		else if (!record)
			buffer_put_string(out, print_field_name(column));
		else if (put_own(printer, record, column, &printer->cell))
			csv_put_cell(out, buffer_string(&printer->cell));
		else if (printer->fields[column].kind)
			put_field(printer, &printer->fields[column], record, out);
		left &= left - 1;
		buffer_put_byte(out, left ? ',' : '\n');
	}
}

static void csv_print(struct printer *base, const struct record *record, struct buffer *out)
{
	struct csv_printer *printer = container_of(base, struct csv_printer, printer);

	if (record_group_of(record) == GROUP_CGROUP)
		cgroup_names_add(&printer->cgroups, record);
	if (!printer->has_heading &&
	    (record->type == RECORD_SAMPLE || record->type == RECORD_END)) {
		print_fields host = print_needs_host(printer->options, printer->model) ? F(HOST) :
											 0;

		printer->columns = field_choice_apply(&printer->options->fields, CLASS_HARDWARE,
						      DEFAULT_COLUMNS | host);
		printer->has_heading = true;
		put_row(printer, NULL, out);
	}
	if (record->type == RECORD_SAMPLE)
		put_row(printer, record, out);
}

static void csv_destroy(struct printer *base)
{
	struct csv_printer *printer = container_of(base, struct csv_printer, printer);

	frame_texts_deinit(&printer->frames);
	payload_texts_deinit(&printer->payloads);
	cgroup_names_deinit(&printer->cgroups);
	for (size_t i = 0; i < PRINT_FIELD_COUNT; i++)
		field_deinit(&printer->fields[i]);
	buffer_deinit(&printer->cell);
	vector_deinit(&printer->stack);
	free(printer);
}

struct printer *csv_printer_create(struct model *model, const struct print_options *options)
{
	struct csv_printer *printer = xnew(struct csv_printer);

	*printer = (struct csv_printer){
		.printer = { csv_print, csv_destroy },
		.model = model,
		.options = options,
		.frames = { .model = model, .print = put_frame, .context = model },
	};
	for (enum print_field column = 0; column < PRINT_OTHERS; column++)
		error_free(field_parse(&printer->fields[column],
				       bytes_of_string(print_field_name(column))));
	return &printer->printer;
}
