/* The one table of fields, and how each is read. tracepipe-fields(7) describes them. */
#include <inttypes.h>
#include <linux/perf_event.h>

#include "lib/field/field.h"
#include "lib/field/wall_time.h"

/* All readers have one signature, which is longer than most of them. */
#define READER(name) \
	static bool name(struct field *field, const struct field_subject *of, struct value *value)

static bool give(struct value *value, bool is_present, uint64_t bits)
{
	value->number.bits = bits;
	return is_present;
}

static bool give_signed(struct value *value, bool is_present, int64_t number)
{
	value->number = number_of_signed(number);
	return is_present;
}

static bool give_text(struct value *value, const char *text)
{
	value->text = bytes_of_string(text);
	return text;
}

static bool give_or_unknown(struct value *value, const char *text)
{
	value->is_unknown = !text;
	return give_text(value, text ? text : UNKNOWN_NAME);
}

/* The field's own buffer, emptied. */
static struct buffer *scratch(struct field *field)
{
	field->text.size = 0;
	return &field->text;
}

static bool give_scratch(struct value *value, const struct field *field)
{
	value->text = buffer_view(&field->text);
	return value->text.size;
}

/* ---- The record and its machine ---- */

READER(read_comm)
{
	return give_text(value, of->record->thread ? of->record->thread->comm : NULL);
}

READER(read_pid)
{
	return of->record->thread && give_signed(value, true, of->record->thread->pid);
}

READER(read_tid)
{
	return of->record->thread && give_signed(value, true, of->record->thread->tid);
}

READER(read_exe_build_id)
{
	const struct thread *thread = of->record->thread;

	if (!thread)
		return false;
	buffer_put_hex_bytes(scratch(field), build_id_view(&thread->leader->exe_build_id));
	return give_scratch(value, field);
}

READER(read_cpu)
{
	return give_signed(value, of->record->has_cpu, (int32_t)of->record->cpu);
}

READER(read_time)
{
	return give(value, of->record->has_time, of->record->time);
}

READER(read_tod)
{
	return wall_time_of(of->record, &value->number.bits);
}

READER(read_event)
{
	return give_text(value, of->record->event->name);
}

READER(read_host)
{
	return give_or_unknown(value, machine_host(of->record->machine)->hostname);
}

READER(read_label)
{
	return give_text(value,
			 labels_get(&machine_host(of->record->machine)->labels, field->member));
}

READER(read_cpumode)
{
	return give(value, true, record_mode(of->record));
}

/* ---- The sample's numbers ---- */

READER(read_member)
{
	const struct sample *sample = &of->record->sample;
	enum sample_field member = field_row(field)->member;

	return give(value, sample_has(sample, member),
		    sample->numbers[member - SAMPLE_FIRST_NUMBER]);
}

READER(read_addr)
{
	frame_id target = of->record->sample.target;

	return target ? give(value, true, model_frame(of->model, target)->address) :
			read_member(field, of, value);
}

READER(read_variable)
{
	frame_id target = of->record->sample.target;
	string_id name = location_symbol(of->model, model_frame_location(of->model, target));
	uint64_t offset = frame_symbol_offset(of->model, target);
	struct buffer *out = scratch(field);

	if (name)
		buffer_put_bytes(out, model_string(of->model, name));
	if (name && offset)
		buffer_printf(out, "+0x%" PRIx64, offset);
	if (!name && (target || sample_has(&of->record->sample, SAMPLE_ADDR)))
		buffer_printf(out, "0x%" PRIx64,
			      target ? model_frame(of->model, target)->address :
				       of->record->sample.addr);
	return give_scratch(value, field);
}

READER(read_id)
{
	return give(value, sample_has(&of->record->sample, SAMPLE_ID), of->record->sample.id);
}

READER(read_flags)
{
	return give(value, sample_has(&of->record->sample, SAMPLE_FLAGS), of->record->sample.flags);
}

READER(read_period)
{
	return give(value, true, sample_period(&of->record->sample));
}

READER(read_one)
{
	return give(value, true, 1);
}

READER(read_ip)
{
	frame_id ip = of->record->sample.ip;

	return give(value, ip, model_frame(of->model, ip)->address);
}

READER(read_branches)
{
	return give(value, sample_has(&of->record->sample, SAMPLE_BRANCHES),
		    of->record->sample.branch_count);
}

READER(read_weight)
{
	return give(value, sample_has(&of->record->sample, SAMPLE_WEIGHT),
		    record_weights(of->record).weight);
}

READER(read_ins_lat)
{
	struct weights weights = record_weights(of->record);

	return give(value, weights.has_latencies, weights.instruction_latency);
}

READER(read_retire_lat)
{
	struct weights weights = record_weights(of->record);

	return give(value, weights.has_latencies, weights.retire_latency);
}

/* ---- A frame ---- */

static void put_name(const struct model *model, frame_id frame, string_id name, struct buffer *out)
{
	if (name)
		buffer_put_bytes(out, model_string(model, name));
	else
		location_put_placeholder(model, model_frame_location(model, frame), out);
}

static bool give_name(struct value *value, const struct model *model, string_id name)
{
	value->name = name;
	return give_or_unknown(value, name ? model_text(model, name) : NULL);
}

READER(read_sym)
{
	give_name(value, of->model, of->function.source.name);
	if (!value->is_unknown)
		return true;
	put_name(of->model, of->function.frame, 0, scratch(field));
	return give_scratch(value, field);
}

READER(read_symoff)
{
	frame_id frame = of->function.frame;

	put_name(of->model, frame,
		 location_symbol(of->model, model_frame_location(of->model, frame)),
		 scratch(field));
	buffer_printf(&field->text, "+0x%" PRIx64, frame_symbol_offset(of->model, frame));
	return give_scratch(value, field);
}

READER(read_file)
{
	return give_name(value, of->model, of->function.source.file);
}

READER(read_line)
{
	value->is_unknown = !of->function.source.line;
	return give(value, true, of->function.source.line);
}

READER(read_srcline)
{
	const struct source_frame *source = &of->function.source;

	if (!source->file) {
		value->form = FORM_TEXT;
		return read_symoff(field, of, value);
	}
	buffer_printf(scratch(field), "%s:%" PRIu32, model_text(of->model, source->file),
		      source->line);
	return give_scratch(value, field);
}

READER(read_dso)
{
	const struct object *object = model_frame_object(of->model, of->function.frame);

	return give_or_unknown(value, object ? object->name : NULL);
}

READER(read_build_id)
{
	const struct object *object = model_frame_object(of->model, of->function.frame);

	if (!object)
		return false;
	buffer_put_hex_bytes(scratch(field), build_id_view(&object->identity.build_id));
	return give_scratch(value, field);
}

READER(read_language)
{
	function_id id = model_frame_location(of->model, of->function.frame)->names.function;

	return give_text(value, language_name(model_function(of->model, id)->language));
}

READER(read_mode)
{
	return give_text(value, cpu_mode_name(model_frame(of->model, of->function.frame)->mode));
}

const char *cpu_mode_name(enum cpu_mode mode)
{
	static const char *const names[] = {
		NULL, "kernel", "user", "hypervisor", "guest-kernel", "guest-user",
	};

	return mode < ARRAY_SIZE(names) ? names[mode] : NULL;
}

/* ---- The stack ---- */

static uint32_t count_functions(const struct model *model, frame_id frame)
{
	uint32_t count = 0;

	location_for_each_source(source, model, model_frame_location(model, frame))
		count++;
	return count;
}

/* A stack's depth follows from its caller's, so each level of the call tree is seen once. */
READER(read_depth)
{
	const struct model *model = of->model;
	const struct sample *sample = &of->record->sample;
	stack_id id = sample->stack;

	if (!id)
		return give(value, true, sample->ip ? count_functions(model, sample->ip) : 0);
	for (; id && !*memo_at(&field->depths, model->epoch, id);
	     id = model_stack(model, id)->caller)
		vector_push(&field->path, id);

	uint32_t depth = id ? field->depths.slots[id] : 0;

	while (field->path.count) {
		id = vector_pop(&field->path);
		depth += count_functions(model, model_stack(model, id)->frame);
		field->depths.slots[id] = depth;
	}
	return give(value, true, depth);
}

static void push_functions(struct field *field, const struct model *model, frame_id frame)
{
	location_for_each_source(source, model, model_frame_location(model, frame)) {
		vector_push(&field->path, frame);
		vector_push(&field->path, source.name);
	}
}

/* The names from the root down, between semicolons. */
READER(read_stack)
{
	const struct sample *sample = &of->record->sample;
	struct buffer *out = scratch(field);

	stack_for_each(id, of->model, sample->stack)
		push_functions(field, of->model, model_stack(of->model, id)->frame);
	if (!sample->stack && sample->ip)
		push_functions(field, of->model, sample->ip);
	if (stack_end_is_cut(sample->stack_end))
		buffer_put_string(out, "[truncated]");
	while (field->path.count) {
		string_id name = vector_pop(&field->path);

		if (out->size)
			buffer_put_byte(out, ';');
		put_name(of->model, vector_pop(&field->path), name, out);
	}
	return give_scratch(value, field);
}

READER(read_stack_end)
{
	enum stack_end end = of->record->sample.stack_end;

	return give_text(value, end ? stack_end_name(end) : NULL);
}

#define MEMBER(name, alias, form, number)                                        \
	{                                                                        \
		name, alias, BASIS_SAMPLE, form, read_member, .member = (number) \
	}

const struct field_kind field_kinds[] = {
	{ "addr", NULL, BASIS_SAMPLE, FORM_HEX, read_addr, .member = SAMPLE_ADDR },
	MEMBER("stream_id", NULL, FORM_DECIMAL, SAMPLE_STREAM_ID),
	MEMBER("data_src", NULL, FORM_HEX, SAMPLE_DATA_SRC),
	MEMBER("transaction", NULL, FORM_HEX, SAMPLE_TRANSACTION),
	MEMBER("phys_addr", NULL, FORM_HEX, SAMPLE_PHYS_ADDR),
	MEMBER("cgroup_id", "cgroup", FORM_DECIMAL, SAMPLE_CGROUP),
	MEMBER("data_page_size", NULL, FORM_DECIMAL, SAMPLE_DATA_PAGE_SIZE),
	MEMBER("code_page_size", NULL, FORM_DECIMAL, SAMPLE_CODE_PAGE_SIZE),
	MEMBER("insn_count", "insn_cnt", FORM_DECIMAL, SAMPLE_INSN_COUNT),
	MEMBER("cycle_count", "cyc_cnt", FORM_DECIMAL, SAMPLE_CYCLE_COUNT),
	MEMBER("machine_pid", NULL, FORM_DECIMAL, SAMPLE_MACHINE_PID),
	MEMBER("vcpu", NULL, FORM_DECIMAL, SAMPLE_VCPU),

	{ "comm", NULL, BASIS_THREAD, FORM_TEXT, read_comm, "Command" },
	{ "pid", "tgid", BASIS_THREAD, FORM_DECIMAL, read_pid, "Tgid" },
	{ "tid", NULL, BASIS_THREAD, FORM_DECIMAL, read_tid, "Tid" },
	{ "event", NULL, BASIS_EVENT, FORM_TEXT, read_event, "Event" },
	{ "host", NULL, BASIS_EVENT, FORM_TEXT, read_host, "Host" },
	{ "labels.", NULL, BASIS_EVENT, FORM_TEXT, read_label },
	{ PAYLOAD_PREFIX, NULL, BASIS_SAMPLE, FORM_ANY, field_read_payload },
	{ SPAN_PREFIX, NULL, BASIS_SAMPLE, FORM_ANY, field_read_payload },

	{ "cpu", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_cpu, "CPU" },
	{ "time", NULL, BASIS_SAMPLE, FORM_TIME, read_time, "Time" },
	{ "tod", NULL, BASIS_SAMPLE, FORM_WALL_TIME, read_tod, "Time of day (UTC)" },
	{ "period", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_period },
	{ "samples", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_one },
	{ "ip", NULL, BASIS_SAMPLE, FORM_HEX, read_ip },
	{ "variable", "symbol_daddr", BASIS_SAMPLE, FORM_TEXT, read_variable, "Variable" },
	{ "exe_build_id", NULL, BASIS_SAMPLE, FORM_TEXT, read_exe_build_id },
	{ "cpumode", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_cpumode },
	{ "id", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_id },
	{ "flags", NULL, BASIS_SAMPLE, FORM_FLAGS, read_flags },
	{ "branches", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_branches },
	{ "weight", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_weight },
	{ "ins_lat", NULL, BASIS_SAMPLE, FORM_DECIMAL, read_ins_lat },
	{ "retire_lat", "p_stage_cyc", BASIS_SAMPLE, FORM_DECIMAL, read_retire_lat },
	{ "stack_end", NULL, BASIS_SAMPLE, FORM_TEXT, read_stack_end },

	{ "sym", "symbol", BASIS_FRAME, FORM_TEXT, read_sym, "Symbol", NAMES_SYMBOLS },
	{ "symoff", NULL, BASIS_FRAME, FORM_TEXT, read_symoff, "Symbol offset", NAMES_SYMBOLS },
	{ "srcline", NULL, BASIS_FRAME, FORM_PATH, read_srcline, "Source line", NAMES_FULL },
	{ "srcfile", NULL, BASIS_FRAME, FORM_PATH, read_file, "Source file", NAMES_FULL },
	{ "file", NULL, BASIS_FRAME, FORM_PATH, read_file, "File", NAMES_FULL },
	{ "line", NULL, BASIS_FRAME, FORM_DECIMAL, read_line, "Line", NAMES_FULL },
	{ "dso", NULL, BASIS_FRAME, FORM_PATH, read_dso, "Object" },
	{ "build_id", NULL, BASIS_FRAME, FORM_TEXT, read_build_id },
	{ "language", NULL, BASIS_FRAME, FORM_TEXT, read_language, "Language" },
	{ "mode", NULL, BASIS_FRAME, FORM_TEXT, read_mode, "Mode" },

	{ "stack", NULL, BASIS_STACK, FORM_TEXT, read_stack, "Stack", NAMES_SYMBOLS },
	{ "depth", NULL, BASIS_STACK, FORM_DECIMAL, read_depth, "Depth" },
	{},
};
