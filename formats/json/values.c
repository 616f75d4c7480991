/* A sample's numbers, registers, counts and payload, as JSON. */
#include <linux/perf_event.h>
#include <stdio.h>

#include "formats/json/json.h"
#include "formats/json/members.h"

static const struct {
	enum sample_field field;
	const char *key;
	void (*put)(struct buffer *out, const char *key, uint64_t value);
} numbers[] = {
	{ SAMPLE_ADDR, "addr", json_hex },
	{ SAMPLE_STREAM_ID, "stream_id", json_unsigned },
	{ SAMPLE_DATA_SRC, "data_src", json_hex },
	{ SAMPLE_TRANSACTION, "transaction", json_hex },
	{ SAMPLE_PHYS_ADDR, "phys_addr", json_hex },
	{ SAMPLE_CGROUP, "cgroup_id", json_unsigned },
	{ SAMPLE_DATA_PAGE_SIZE, "data_page_size", json_unsigned },
	{ SAMPLE_CODE_PAGE_SIZE, "code_page_size", json_unsigned },
	{ SAMPLE_INSN_COUNT, "insn_count", json_unsigned },
	{ SAMPLE_CYCLE_COUNT, "cycle_count", json_unsigned },
	{ SAMPLE_MACHINE_PID, "machine_pid", json_unsigned },
	{ SAMPLE_VCPU, "vcpu", json_unsigned },
};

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
	if (field->type >= FIELD_BYTES) {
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

static void put_registers(const struct machine *machine, const char *key, uint64_t abi,
			  uint64_t mask, struct bytes words, struct buffer *out)
{
	struct cursor cursor = cursor_over(words, 0, false);

	if (!words.size)
		return;
	json_open(out, key, '{');
	json_unsigned(out, "abi", abi);
	for (; mask && cursor_left(&cursor); mask &= mask - 1) {
		unsigned int bit = (unsigned int)__builtin_ctzll(mask);
		const char *name = describe_register(machine, bit);
		char number[8];

		snprintf(number, sizeof(number), "%u", bit);
		json_hex(out, name ? name : number, cursor_u64(&cursor));
	}
	if (cursor_left(&cursor))
		json_hex_bytes(out, "simd", cursor_rest(&cursor));
	buffer_put_byte(out, '}');
}

static void put_count_times(struct cursor *words, uint64_t format, struct buffer *out)
{
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		json_unsigned(out, "enabled", cursor_u64(words));
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		json_unsigned(out, "running", cursor_u64(words));
}

/* An object for each counter. A group has its times once, and each counter repeats them. */
static void put_counts(struct bytes read, uint64_t format, struct buffer *out)
{
	struct cursor words = cursor_over(read, 0, false);
	bool is_group = format & PERF_FORMAT_GROUP;
	uint64_t count = is_group ? cursor_u64(&words) : 1;
	struct cursor shared_times = words;

	if (is_group)
		cursor_array(&words, (uint64_t)__builtin_popcountll(format & 3), 8);
	json_open(out, "read", '[');
	for (; count && cursor_left(&words); count--) {
		struct cursor times = shared_times;

		json_open(out, NULL, '{');
		json_unsigned(out, "value", cursor_u64(&words));
		put_count_times(is_group ? &times : &words, format, out);
		if (format & PERF_FORMAT_ID)
			json_unsigned(out, "id", cursor_u64(&words));
		if (format & PERF_FORMAT_LOST)
			json_unsigned(out, "lost", cursor_u64(&words));
		buffer_put_byte(out, '}');
	}
	buffer_put_byte(out, ']');
}

static void put_coded_numbers(const struct record *record, struct buffer *out)
{
	const struct sample *sample = &record->sample;

	if (sample_has(sample, SAMPLE_DATA_SRC)) {
		json_open_string(out, "data_src_text");
		describe_data_source(sample->data_src, out);
		buffer_put_byte(out, '"');
	}
	if (sample_has(sample, SAMPLE_FLAGS)) {
		json_open_string(out, "flags");
		describe_sample_flags(sample->flags, false, out);
		buffer_put_byte(out, '"');
	}
	if (sample_has(sample, SAMPLE_WEIGHT)) {
		struct weights weights = describe_weights(record);

		json_unsigned(out, "weight", weights.weight);
		if (record->event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT) {
			json_unsigned(out, "ins_lat", weights.instruction_latency);
			json_unsigned(out, "retire_lat", weights.retire_latency);
		}
	}
}

void json_put_sample_values(const struct record *record, struct buffer *out)
{
	const struct sample *sample = &record->sample;
	const struct event *event = record->event;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (sample_has(sample, numbers[i].field))
			numbers[i].put(out, numbers[i].key,
				       sample->numbers[numbers[i].field - SAMPLE_FIRST_NUMBER]);
	if (sample->id)
		json_unsigned(out, "id", sample->id);
	if (sample_has(sample, SAMPLE_BRANCH_INDEX))
		json_signed(out, "branch_index", (int64_t)sample->branch_index);
	put_coded_numbers(record, out);
	if (event->fields.count)
		put_fields(record, out);
	else if (sample_has(sample, SAMPLE_RAW) && !event->format)
		json_hex_bytes(out, "raw", sample->raw);
	if (sample_has(sample, SAMPLE_READ))
		put_counts(sample->read, event->attr.read_format, out);
	put_registers(record->machine, "uregs", sample->user_abi, event->attr.user_regs,
		      sample->user_regs, out);
	put_registers(record->machine, "iregs", sample->intr_abi, event->attr.intr_regs,
		      sample->intr_regs, out);
	if (sample->dump.size)
		json_unsigned(out, "dump_size", sample->dump.size);
	if (sample->aux.size)
		json_hex_bytes(out, "aux", sample->aux);
	if (sample->insn.size)
		json_hex_bytes(out, "insn", sample->insn);
}
