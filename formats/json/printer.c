/* JSON Lines: a record's envelope, and the places that a sample refers to. */
#include "formats/json/printer.h"

#include "formats/frame_texts.h"
#include "formats/json/json.h"
#include "formats/json/members.h"
#include "formats/perf/layout.h"
#include "formats/read_field.h"

struct json_printer {
	struct printer printer;
	const struct model *model;
	const struct print_options *options;
	struct frame_texts frames;
	struct cgroup_names cgroups;
	bool has_only_chosen; /* -F has replaced the usual keys */
	VECTOR(struct field) parts; /* then those of its names that perf script has too */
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
	if (model_function(model, names->function)->language != LANGUAGE_NATIVE)
		json_string(out, "language",
			    language_name(model_function(model, names->function)->language));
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

/* One object for a frame: its real function, with the innermost line. */
static void put_place(const struct model *model, const char *key, frame_id id, struct buffer *out)
{
	const struct location *location = model_frame_location(model, id);
	struct source_frame source = location_innermost(model, location);

	source.name = location_symbol(model, location);
	source.inlined = false;
	json_next(out, key);
	put_source(model, id, &source, out);
}

static void put_labels(const struct labels *labels, struct buffer *out)
{
	if (!labels->count)
		return;
	json_open(out, "labels", '{');
	vector_for_each(label, labels) {
		json_string(out, NULL, label->key);
		buffer_put_byte(out, ':');
		json_put_string(out, bytes_of_string(label->value));
	}
	buffer_put_byte(out, '}');
}

static void put_envelope(const struct json_printer *printer, const struct record *record,
			 struct buffer *out)
{
	if (print_needs_host(printer->options, printer->model))
		json_bytes(out, "host", describe_host(record->machine));
	if (record->has_time)
		json_unsigned(out, "time", print_time(printer->options, record));
	if (record->has_time && record->machine->wall_time) {
		json_open_string(out, "tod");
		describe_wall_time(record, true, out);
		buffer_put_byte(out, '"');
	}
	if (record->late)
		json_bool(out, "late", true);
	if (record->has_cpu)
		json_signed(out, "cpu", (int32_t)record->cpu);
	if (record->thread) {
		json_signed(out, "pid", record->thread->pid);
		json_signed(out, "tid", record->thread->tid);
		json_string(out, "comm", record->thread->comm);
	}
}

static void put_if_true(struct buffer *out, const char *key, bool value)
{
	if (value)
		json_bool(out, key, true);
}

static void put_if_known(struct buffer *out, const char *key, const char *value)
{
	if (*value)
		json_string(out, key, value);
}

static void put_branches(const struct model *model, const struct record *record, struct buffer *out)
{
	json_open(out, "branches", '[');
	for (size_t i = 0; i < record->sample.branch_count; i++) {
		const struct branch *branch = &record->sample.branches[i];
		struct branch_facts facts = describe_branch(branch);

		json_open(out, NULL, '{');
		put_place(model, "from", branch->from, out);
		put_place(model, "to", branch->to, out);
		if (facts.predicted || facts.mispredicted)
			json_bool(out, "mispredicted", !facts.predicted);
		put_if_true(out, "in_tx", facts.in_transaction);
		put_if_true(out, "abort", facts.aborted);
		json_unsigned(out, "cycles", facts.cycles);
		put_if_known(out, "type", facts.type);
		put_if_known(out, "speculation", facts.speculation);
		put_if_known(out, "privilege", facts.privilege);
		if (record->event->attr.branch_sample_type & PERF_BRANCH_HAS_COUNTERS)
			json_hex(out, "counters", branch->counters);
		buffer_put_byte(out, '}');
	}
	buffer_put_byte(out, ']');
}

/* With no stack, the address is a stack of one: that is where its names are. */
static void put_stack(struct json_printer *printer, const struct sample *sample, struct buffer *out)
{
	stack_id stack = printer->options->hides_stacks ? 0 : sample->stack;
	uint64_t left = printer->options->max_stack;

	if (sample->stack_end)
		json_string(out, "stack_end", stack_end_name(sample->stack_end));
	if (!stack && !sample->ip)
		return;
	json_open(out, "stack", '[');
	if (!stack)
		frame_texts_put(&printer->frames, sample->ip, out);
	stack_for_each(id, printer->model, stack) {
		json_next(out, NULL);
		frame_texts_put(&printer->frames, model_stack(printer->model, id)->frame, out);
		if (!--left)
			break;
	}
	buffer_put_byte(out, ']');
}

static void put_sample(struct json_printer *printer, const struct record *record,
		       struct buffer *out)
{
	const struct sample *sample = &record->sample;
	struct bytes cgroup = cgroup_names_find(&printer->cgroups, record);

	json_string(out, "event", record->event->name);
	put_envelope(printer, record, out);
	put_labels(&machine_host(record->machine)->labels, out);
	if (sample_has(sample, SAMPLE_PERIOD))
		json_unsigned(out, "period", sample->period);
	if (sample->ip)
		json_hex(out, "ip", model_frame(printer->model, sample->ip)->address);
	json_put_sample_values(record, out);
	put_if_known(out, "mode", cpu_mode_name(record_mode(record)) ?: "");
	if (sample_has(sample, SAMPLE_CGROUP) && cgroup.size)
		json_bytes(out, "cgroup", cgroup);
	if (sample->target)
		put_place(printer->model, "target", sample->target, out);
	if (sample_has(sample, SAMPLE_BRANCHES))
		put_branches(printer->model, record, out);
	put_stack(printer, sample, out);
}

static void put_chosen(const struct json_printer *printer, struct field *field,
		       const struct record *record, struct buffer *out)
{
	struct value value;

	if (!print_read_field(printer->options, field, printer->model, record, &value))
		return;
	json_string(out, NULL, field->name);
	buffer_put_byte(out, ':');
	json_put_value(out, &value);
}

static void json_print(struct printer *base, const struct record *record, struct buffer *out)
{
	struct json_printer *printer = container_of(base, struct json_printer, printer);
	enum record_group group = record_group_of(record);

	if (group == GROUP_CGROUP)
		cgroup_names_add(&printer->cgroups, record);
	if (record->type == RECORD_SAMPLE) {
		buffer_put_string(out, "{\"type\":\"sample\"");
		if (!printer->has_only_chosen)
			put_sample(printer, record, out);
		vector_for_each(field, &printer->parts)
			put_chosen(printer, field, record, out);
		vector_for_each(field, &printer->options->fields.others)
			put_chosen(printer, field, record, out);
		buffer_put_string(out, "}\n");
	} else if (printer->options->shown[group]) {
		buffer_put_byte(out, '{');
		json_string(out, "type", json_sideband_type(record));
		put_envelope(printer, record, out);
		json_put_sideband(record, out);
		buffer_put_string(out, "}\n");
	} else if (record_is_trace_error(record)) {
		buffer_put_string(out, "{\"type\":\"error\"");
		put_envelope(printer, record, out);
		json_hex(out, "ip", record->notice.address);
		json_unsigned(out, "code", record->notice.code);
		json_bytes(out, "subject", record->notice.subject);
		json_bytes(out, "detail", record->notice.detail);
		buffer_put_string(out, "}\n");
	}
}

static void json_destroy(struct printer *base)
{
	struct json_printer *printer = container_of(base, struct json_printer, printer);

	frame_texts_deinit(&printer->frames);
	cgroup_names_deinit(&printer->cgroups);
	vector_for_each(field, &printer->parts)
		field_deinit(field);
	vector_deinit(&printer->parts);
	free(printer);
}

static bool replaces_all(const struct field_choice *choice)
{
	return choice->classes[0].removed == UINT64_MAX;
}

struct error *json_check_fields(const struct field_choice *choice)
{
	if (!field_choice_is_uniform(choice) ||
	    (choice->classes[0].removed && !replaces_all(choice)))
		return error_new("with --json, -F lists keys or adds them, for all events alike");
	for (enum print_field part = 0; replaces_all(choice) && part < PRINT_OTHERS; part++)
		if ((field_choice_named(choice) & BIT(part)) &&
		    !field_is_listed(print_field_name(part)))
			return error_new("%s is no key that -F can pick for --json; see "
					 "tracepipe-fields(7)",
					 print_field_name(part));
	return NULL;
}

struct printer *json_printer_create(struct model *model, const struct print_options *options)
{
	struct json_printer *printer = xnew(struct json_printer);

	*printer = (struct json_printer){
		.printer = { json_print, json_destroy },
		.model = model,
		.options = options,
		.frames = { .model = model, .print = put_frame, .context = model },
	};
	printer->has_only_chosen = replaces_all(&options->fields);
	for (enum print_field part = 0; printer->has_only_chosen && part < PRINT_OTHERS; part++) {
		if (!(field_choice_named(&options->fields) & BIT(part)))
			continue;
		vector_push(&printer->parts, (struct field){});
		error_free(field_parse(&vector_last(&printer->parts),
				       bytes_of_string(print_field_name(part))));
	}
	return &printer->printer;
}
