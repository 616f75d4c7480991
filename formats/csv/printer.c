/* CSV: a line of column names, then a line for each sample. */
#include "formats/csv/printer.h"

#include "formats/csv/cell.h"
#include "formats/frame_texts.h"
#include "formats/payload_texts.h"
#include "lib/base/text.h"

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

	for (size_t i = 0; i < CLASS_COUNT; i++)
		if (memcmp(&choice->classes[i], choice->classes, sizeof(*choice->classes)) != 0)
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

/* Appends a cell that holds text from the recording, and says whether the column is one. */
static bool put_text(struct csv_printer *printer, const struct record *record,
		     enum print_field column, struct buffer *out)
{
	const struct model *model = printer->model;
	const struct location *location = model_frame_location(model, record->sample.ip);
	const struct object *object = model_frame_object(model, record->sample.ip);
	const struct scope *scope = model_scope(model, location->names.scope);
	struct bytes text = {};

	switch (column) {
	case PRINT_HOST: text = describe_host(record->machine); break;
	case PRINT_COMM: text = bytes_of_string(record->thread ? record->thread->comm : ""); break;
	case PRINT_EVENT: text = bytes_of_string(record->event->name); break;
	case PRINT_CGROUP: text = cgroup_names_find(&printer->cgroups, record); break;
	case PRINT_SYM: text = model_string(model, location_symbol(model, location)); break;
	case PRINT_DSO: text = bytes_of_string(object ? object->name : ""); break;
	case PRINT_SRCLINE: text = model_string(model, scope->file); break;
	case PRINT_STACK: put_stack(printer, &record->sample, out); break;
	case PRINT_TRACE:
		payload_texts_put(&printer->payloads, printer->options, record, out);
		break;
	default: return false;
	}
	text_escape(out, text, NULL);
	if (column == PRINT_SRCLINE && text.size)
		buffer_printf(out, ":%u", scope->line);
	return true;
}

static void put_decimal_if(bool known, uint64_t value, struct buffer *out)
{
	if (known)
		buffer_put_decimal(out, value, 0);
}

static void put_hex_if(bool known, uint64_t value, struct buffer *out)
{
	if (!known)
		return;
	buffer_put_string(out, "0x");
	buffer_put_hex(out, value, 0);
}

static void put_envelope_number(const struct csv_printer *printer, const struct record *record,
				enum print_field column, struct buffer *out)
{
	uint64_t time = print_time(printer->options, record);

	if (column == PRINT_CPU && record->has_cpu)
		buffer_put_signed(out, (int32_t)record->cpu, 0);
	if ((column == PRINT_PID || column == PRINT_TID) && record->thread)
		buffer_put_signed(out,
				  column == PRINT_PID ? record->thread->pid : record->thread->tid,
				  0);
	if (column == PRINT_TOD && record->has_time && record->machine->wall_time)
		describe_wall_time(record, printer->options->nanoseconds, out);
	if (column == PRINT_TIME && record->has_time) {
		buffer_put_decimal(out, time / NSEC_PER_SEC, 0);
		buffer_put_byte(out, '.');
		buffer_put_zero_padded(out, time % NSEC_PER_SEC, 9);
	}
}

static void put_number(const struct csv_printer *printer, const struct record *record,
		       enum print_field column, struct buffer *out)
{
	static const struct {
		enum sample_field field;
		void (*put)(bool known, uint64_t value, struct buffer *out);
	} plain[PRINT_FIELD_COUNT] = {
		[PRINT_MACHINE_PID] = { SAMPLE_MACHINE_PID, put_decimal_if },
		[PRINT_VCPU] = { SAMPLE_VCPU, put_decimal_if },
		[PRINT_ADDR] = { SAMPLE_ADDR, put_hex_if },
		[PRINT_DATA_SRC] = { SAMPLE_DATA_SRC, put_hex_if },
		[PRINT_PHYS_ADDR] = { SAMPLE_PHYS_ADDR, put_hex_if },
		[PRINT_DATA_PAGE_SIZE] = { SAMPLE_DATA_PAGE_SIZE, put_decimal_if },
		[PRINT_CODE_PAGE_SIZE] = { SAMPLE_CODE_PAGE_SIZE, put_decimal_if },
	};
	const struct model *model = printer->model;
	const struct sample *sample = &record->sample;
	struct weights weights = describe_weights(record);
	bool weighed = sample_has(sample, SAMPLE_WEIGHT);

	if (plain[column].put) {
		plain[column].put(sample_has(sample, plain[column].field),
				  sample->numbers[plain[column].field - SAMPLE_FIRST_NUMBER], out);
		return;
	}
	switch (column) {
	case PRINT_PERIOD: buffer_put_decimal(out, sample_period(sample), 0); break;
	case PRINT_FLAGS: describe_sample_flags(sample->flags, false, out); break;
	case PRINT_WEIGHT: put_decimal_if(weighed, weights.weight, out); break;
	case PRINT_INS_LAT: put_decimal_if(weighed, weights.instruction_latency, out); break;
	case PRINT_RETIRE_LAT: put_decimal_if(weighed, weights.retire_latency, out); break;
	case PRINT_IP: put_hex_if(sample->ip, model_frame(model, sample->ip)->address, out); break;
	case PRINT_INSNLEN: put_decimal_if(sample->insn.size, sample->insn.size, out); break;
	case PRINT_INSN:
		buffer_put_string(out, sample->insn.size ? "0x" : "");
		buffer_put_hex_bytes(out, sample->insn);
		break;
	case PRINT_SYMOFF:
		put_hex_if(model_frame_location(model, sample->ip)->names.function,
			   frame_symbol_offset(model, sample->ip), out);
		break;
	default: put_envelope_number(printer, record, column, out); break;
	}
}

static void put_row(struct csv_printer *printer, const struct record *record, struct buffer *out)
{
	for (print_fields left = printer->columns; left;) {
		enum print_field column = (enum print_field)__builtin_ctzll(left);

		printer->cell.size = 0;
		if (!record)
			buffer_put_string(out, print_field_name(column));
		else if (put_text(printer, record, column, &printer->cell))
			csv_put_cell(out, buffer_string(&printer->cell));
		else
			put_number(printer, record, column, out);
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
	return &printer->printer;
}
