/* What an expression can ask of a sample. */
#include "lib/filter/field.h"

#include <linux/perf_event.h>

#include "lib/base/text.h"

static bool give(struct number *value, bool is_present, uint64_t bits)
{
	*value = (struct number){ .bits = bits };
	return is_present;
}

static bool read_member(const struct filter_field *field, const struct model *model,
			const struct record *record, struct number *value)
{
	return give(value, sample_has(&record->sample, field->member),
		    record->sample.numbers[field->member - SAMPLE_FIRST_NUMBER]);
}

static bool read_pid(const struct filter_field *field, const struct model *model,
		     const struct record *record, struct number *value)
{
	*value = number_of_signed(record->thread ? record->thread->pid : 0);
	return record->thread;
}

static bool read_tid(const struct filter_field *field, const struct model *model,
		     const struct record *record, struct number *value)
{
	*value = number_of_signed(record->thread ? record->thread->tid : 0);
	return record->thread;
}

static bool read_cpu(const struct filter_field *field, const struct model *model,
		     const struct record *record, struct number *value)
{
	return give(value, record->has_cpu, record->cpu);
}

static bool read_time(const struct filter_field *field, const struct model *model,
		      const struct record *record, struct number *value)
{
	return give(value, record->has_time, record->time);
}

static bool read_period(const struct filter_field *field, const struct model *model,
			const struct record *record, struct number *value)
{
	return give(value, true, sample_period(&record->sample));
}

static bool read_ip(const struct filter_field *field, const struct model *model,
		    const struct record *record, struct number *value)
{
	return give(value, record->sample.ip, model_frame(model, record->sample.ip)->address);
}

static bool read_addr(const struct filter_field *field, const struct model *model,
		      const struct record *record, struct number *value)
{
	if (record->sample.target)
		return give(value, true, model_frame(model, record->sample.target)->address);
	return give(value, sample_has(&record->sample, SAMPLE_ADDR), record->sample.addr);
}

static bool read_branches(const struct filter_field *field, const struct model *model,
			  const struct record *record, struct number *value)
{
	return give(value, sample_has(&record->sample, SAMPLE_BRANCHES),
		    record->sample.branch_count);
}

static bool read_cpumode(const struct filter_field *field, const struct model *model,
			 const struct record *record, struct number *value)
{
	return give(value, true, record_mode(record));
}

static bool has_weights(const struct record *record)
{
	return record->event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT;
}

static bool read_weight(const struct filter_field *field, const struct model *model,
			const struct record *record, struct number *value)
{
	return give(value, sample_has(&record->sample, SAMPLE_WEIGHT),
		    has_weights(record) ? (uint32_t)record->sample.weight : record->sample.weight);
}

static bool read_ins_lat(const struct filter_field *field, const struct model *model,
			 const struct record *record, struct number *value)
{
	return give(value, has_weights(record), (uint16_t)(record->sample.weight >> 32));
}

static bool read_p_stage_cyc(const struct filter_field *field, const struct model *model,
			     const struct record *record, struct number *value)
{
	return give(value, has_weights(record), record->sample.weight >> 48);
}

static const struct filter_field fields[] = {
	{ "comm", FROM_COMM },
	{ "event", FROM_EVENT },
	{ "sym", FROM_SYMBOL },
	{ "dso", FROM_DSO },
	{ "file", FROM_FILE },
	{ "line", FROM_LINE },
	{ "stack", FROM_STACK },
	{ "stack_end", FROM_STACK_END },
	{ "depth", FROM_DEPTH },
	{ "pid", FROM_NUMBER, read_pid },
	{ "tid", FROM_NUMBER, read_tid },
	{ "cpu", FROM_NUMBER, read_cpu },
	{ "time", FROM_NUMBER, read_time, .style = NUMBER_TIME },
	{ "period", FROM_NUMBER, read_period },
	{ "ip", FROM_NUMBER, read_ip },
	{ "addr", FROM_NUMBER, read_addr },
	{ "cpumode", FROM_NUMBER, read_cpumode },
	{ "branches", FROM_NUMBER, read_branches },
	{ "weight", FROM_NUMBER, read_weight },
	{ "ins_lat", FROM_NUMBER, read_ins_lat },
	{ "p_stage_cyc", FROM_NUMBER, read_p_stage_cyc },
	{ "flags", FROM_NUMBER, read_member, SAMPLE_FLAGS, NUMBER_FLAGS },
	{ "id", FROM_NUMBER, read_member, SAMPLE_ID },
	{ "stream_id", FROM_NUMBER, read_member, SAMPLE_STREAM_ID },
	{ "data_src", FROM_NUMBER, read_member, SAMPLE_DATA_SRC },
	{ "transaction", FROM_NUMBER, read_member, SAMPLE_TRANSACTION },
	{ "phys_addr", FROM_NUMBER, read_member, SAMPLE_PHYS_ADDR },
	{ "cgroup", FROM_NUMBER, read_member, SAMPLE_CGROUP },
	{ "data_page_size", FROM_NUMBER, read_member, SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", FROM_NUMBER, read_member, SAMPLE_CODE_PAGE_SIZE },
	{ "insn_cnt", FROM_NUMBER, read_member, SAMPLE_INSN_COUNT },
	{ "cyc_cnt", FROM_NUMBER, read_member, SAMPLE_CYCLE_COUNT },
	{ "machine_pid", FROM_NUMBER, read_member, SAMPLE_MACHINE_PID },
	{ "vcpu", FROM_NUMBER, read_member, SAMPLE_VCPU },
};

struct error *filter_field_find(const char *name, const struct filter_field **field)
{
	static const struct filter_field payload = { "fields", FROM_PAYLOAD };
	const char *names[ARRAY_SIZE(fields)];

	*field = &payload;
	if (bytes_start_with(bytes_of_string(name), PAYLOAD_PREFIX))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		*field = &fields[i];
		names[i] = fields[i].name;
		if (!strcmp(name, names[i]))
			return NULL;
	}

	const char *nearest = text_nearest(name, names, ARRAY_SIZE(names));

	if (nearest)
		return error_new("unknown field '%s'; did you mean '%s'?", name, nearest);
	return error_new("unknown field '%s'; an event's own is written " PAYLOAD_PREFIX
			 "%s, and --help lists the rest",
			 name, name);
}

uint64_t filter_flag_named(struct bytes name)
{
	/* In the order of enum sample_flag. */
	static const char *const names[] = {
		"branch", "call",      "return",   "conditional", "syscall",
		"async",  "interrupt", "tx_abort", "trace_begin", "trace_end",
		"in_tx",  "vm_entry",  "vm_exit",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (bytes_equal(name, bytes_of_string(names[i])))
			return BIT(i);
	return 0;
}
