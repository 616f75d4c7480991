/* Text as perf script prints it: which parts an event's lines have, and in which order. */
#include "formats/text/printer.h"

#include "formats/perf/kinds.h"
#include "formats/read_field.h"
#include "formats/text/parts.h"
#include "lib/base/text.h"

#define F(name) BIT(PRINT_##name)
#define NAMED_IP (F(IP) | F(SYM) | F(SYMOFF) | F(DSO))

/* The kinds of line. */
enum { ON_SIDEBAND = 1, ON_PLAIN = 2, ON_BRANCH = 4, ON_SAMPLE = 6, ON_ALL = 7 };

/* The fields that perf script lacks, each as NAME=VALUE. */
static void put_others(const struct text_line *line, struct buffer *out)
{
	const struct print_options *options = line->printer->options;
	struct value value;

	vector_for_each(field, &options->fields.others) {
		if (!print_read_field(options, field, line->printer->model, line->record, &value))
			continue;
		buffer_printf(out, " %s=", field->name);
		if (form_is_text(value.form))
			text_escape(out, value.text, NULL);
		else
			value_put(out, &value);
	}
}

static void put_blocks(const struct text_line *line, struct buffer *out)
{
	if (line->record->sample.branch_count)
		buffer_put_byte(out, '\n');
	buffer_put_bytes(out, line->printer->options->blocks);
}

/* A part is printed on the given kinds of line, if any of its fields is chosen. */
static const struct {
	print_fields fields;
	unsigned int lines;
	text_part *put;
} parts[] = {
	{ F(HOST), ON_ALL, text_put_host },
	{ F(MACHINE_PID), ON_ALL, text_put_machine_pid },
	{ F(VCPU), ON_SAMPLE, text_put_vcpu },
	{ F(COMM) | F(PID) | F(TID) | F(CPU), ON_ALL, text_put_who },
	{ F(MISC), ON_ALL, text_put_misc },
	{ F(TOD), ON_ALL, text_put_wall_time },
	{ F(TIME), ON_ALL, text_put_time },
	{ F(PERIOD), ON_SAMPLE, text_put_period },
	{ F(EVENT), ON_SAMPLE, text_put_event },
	{ F(FLAGS), ON_SAMPLE, text_put_flags },
	{ F(CALLINDENT), ON_BRANCH, text_put_call },
	{ F(TRACE) | F(SYNTH), ON_PLAIN, text_put_payload },
	{ F(ADDR), ON_PLAIN, text_put_addr },
	{ F(DATA_SRC), ON_PLAIN, text_put_data_source },
	{ F(WEIGHT) | F(INS_LAT) | F(RETIRE_LAT), ON_PLAIN, text_put_weights },
	{ F(CGROUP), ON_PLAIN, text_put_cgroup },
	{ F(OTHERS), ON_SAMPLE, put_others },
	{ F(IP) | F(STACK), ON_SAMPLE, text_put_ip },
	{ F(ADDR), ON_BRANCH, text_put_branch_target },
	{ F(IPC), ON_BRANCH, text_put_ipc },
	{ F(IREGS) | F(UREGS), ON_PLAIN, text_put_registers },
	{ F(BRSTACK) | F(BRSTACKSYM) | F(BRSTACKOFF), ON_PLAIN, text_put_branch_stack },
	{ F(BPF_OUTPUT), ON_PLAIN, text_put_bpf_output },
	{ F(INSNLEN) | F(INSN) | F(DISASM), ON_SAMPLE, text_put_instruction },
	{ F(BRSTACKINSN) | F(BRSTACKINSNLEN), ON_PLAIN, put_blocks },
	{ F(PHYS_ADDR) | F(DATA_PAGE_SIZE) | F(CODE_PAGE_SIZE), ON_PLAIN, text_put_pages },
	{ F(IPC), ON_PLAIN, text_put_ipc },
};

/* Each list of parts ends with NULL. */
struct text_layout {
	print_fields fields;
	text_part *sample[ARRAY_SIZE(parts) + 1], *sideband[ARRAY_SIZE(parts) + 1];
	print_fields missed; /* asked for, not recorded, and not yet warned of */
};

static print_fields default_fields(const struct text_printer *printer, const struct event *event)
{
	print_fields common = F(COMM) | F(TID) | F(CPU) | F(TIME) | F(EVENT);
	bool has_stacks = (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) &&
			  !printer->options->hides_stacks;

	switch (event_class_of(event)) {
	case CLASS_TRACEPOINT: return common | F(TRACE) | (has_stacks ? NAMED_IP : 0);
	case CLASS_SYNTHESIZED: return common | F(SYNTH) | NAMED_IP;
	case CLASS_SOFTWARE: common |= F(BPF_OUTPUT); break;
	case CLASS_RAW:
		common |= F(ADDR) | F(DATA_SRC) | F(WEIGHT) | F(INS_LAT) | F(PHYS_ADDR) |
			  F(DATA_PAGE_SIZE) | F(CODE_PAGE_SIZE);
		break;
	default: break;
	}
	return common | F(PERIOD) | F(TRACE) | NAMED_IP |
	       (event_traces_branches(&event->attr) ? F(ADDR) : 0);
}

static void list_parts(print_fields fields, unsigned int line, text_part **list)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if ((parts[i].fields & fields) && (parts[i].lines & line))
			*list++ = parts[i].put;
}

static struct text_layout *create_layout(const struct text_printer *printer,
					 const struct event *event)
{
	const struct field_choice *choice = &printer->options->fields;
	struct text_layout *layout = xnew(struct text_layout);
	enum event_class class = event_class_of(event);
	print_fields fields = field_choice_apply(choice, class, default_fields(printer, event));

	layout->missed = choice->classes[class].added & fields_unrecorded(event);
	fields &= ~fields_unrecorded(event);
	fields |= fields & F(DSOFF) ? F(DSO) : 0;
	fields &= event->fields.count || event->format ? UINT64_MAX : ~(F(TRACE) | F(SYNTH));
	if (!event_is_bpf_output(&event->attr) || event_is_off_cpu(event) || event->fields.count)
		fields &= ~F(BPF_OUTPUT);
	layout->fields = fields;
	list_parts(fields, event_traces_branches(&event->attr) ? ON_BRANCH : ON_PLAIN,
		   layout->sample);
	list_parts(fields, ON_SIDEBAND, layout->sideband);
	return layout;
}

static struct text_layout *layout_of(struct text_printer *printer, const struct event *event)
{
	struct text_layout **layout = memo_at(&printer->layouts, 0, event->id);

	if (unlikely(!*layout))
		*layout = create_layout(printer, event);
	return *layout;
}

static void warn_of_missed_fields(struct model *model, const struct event *event,
				  print_fields missed)
{
	AUTO_BUFFER struct buffer names = {};

	for (; missed; missed &= missed - 1)
		buffer_printf(&names, "%s%s", names.size ? ", " : "",
			      print_field_name((enum print_field)__builtin_ctzll(missed)));
	notices_raise(&model->notices, NOTICE_WARNING, event->name,
		      "was recorded without %s, so -F cannot show that", buffer_string(&names));
}

static void print_sample(struct text_printer *printer, const struct record *record,
			 struct buffer *out)
{
	struct text_layout *layout = layout_of(printer, record->event);
	struct text_line line = { printer, record, record->thread, layout->fields };

	if (unlikely(layout->missed)) {
		warn_of_missed_fields(printer->model, record->event, layout->missed);
		layout->missed = 0;
	}
	if (!layout->fields)
		return;
	line.has_stack = sample_has(&record->sample, SAMPLE_STACK) &&
			 (layout->fields & (F(IP) | F(STACK))) && !printer->options->hides_stacks;
	for (text_part **put = layout->sample; *put; put++)
		(*put)(&line, out);
	buffer_put_byte(out, '\n');
	if (unlikely(layout->fields & F(SRCCODE)))
		buffer_put_bytes(out, printer->options->source_line);
}

static const struct thread *subject_of(struct model *model, const struct record *record)
{
	if (record_group_of(record) == GROUP_NAMESPACE) {
		struct cursor body = record_perf_body(record);
		int32_t pid = (int32_t)cursor_u32(&body);

		return model_intern_thread(model, record->machine, pid, (int32_t)cursor_u32(&body));
	}
	switch (record->type) {
	case RECORD_MMAP: return record->mmap.owner;
	case RECORD_COMM: return record->comm.owner;
	case RECORD_FORK:
	case RECORD_EXIT: return record->task.child;
	default: return record->thread;
	}
}

static void print_sideband(struct text_printer *printer, const struct record *record,
			   struct buffer *out)
{
	struct text_line line = { printer, record, subject_of(printer->model, record) };

	if (record->event) {
		const struct text_layout *layout = layout_of(printer, record->event);

		line.fields = layout->fields;
		line.has_stack = (record->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) &&
				 line_shows(&line, PRINT_IP) && !printer->options->hides_stacks;
		for (text_part *const *put = layout->sideband; *put; put++)
			(*put)(&line, out);
	}
	text_put_sideband(&line, out);
	buffer_put_byte(out, '\n');
}

static void text_print(struct printer *base, const struct record *record, struct buffer *out)
{
	struct text_printer *printer = container_of(base, struct text_printer, printer);

	if (likely(record->type == RECORD_SAMPLE)) {
		print_sample(printer, record, out);
		return;
	}

	enum record_group group = record_group_of(record);

	if (group == GROUP_CGROUP)
		cgroup_names_add(&printer->cgroups, record);
	if (printer->options->shown[group])
		print_sideband(printer, record, out);
	else if (record_is_trace_error(record))
		text_put_trace_error(&(struct text_line){ printer, record }, out);
}

static void text_destroy(struct printer *base)
{
	struct text_printer *printer = container_of(base, struct text_printer, printer);

	for (size_t id = 0; id < printer->layouts.memo.count; id++)
		free(printer->layouts.slots[id]);
	memo_deinit(&printer->layouts);
	for (size_t i = 0; i < WHO_CACHE_SIZE; i++)
		buffer_deinit(&printer->who[i].text);
	for (size_t id = 0; id < printer->event_names.memo.count; id++)
		buffer_deinit(&printer->event_names.slots[id]);
	memo_deinit(&printer->event_names);
	frame_texts_deinit(&printer->frames);
	payload_texts_deinit(&printer->payloads);
	cgroup_names_deinit(&printer->cgroups);
	free(printer);
}

struct printer *text_printer_create(struct model *model, const struct print_options *options)
{
	struct text_printer *printer = xnew(struct text_printer);

	*printer = (struct text_printer){
		.printer = { text_print, text_destroy },
		.model = model,
		.options = options,
		.frames = { .model = model, .print = text_put_stack_frame, .context = printer },
	};
	return &printer->printer;
}
