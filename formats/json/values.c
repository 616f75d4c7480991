/* A sample's numbers, registers, counts and payload, as JSON. */
#include <linux/perf_event.h>
#include <stdio.h>

#include "formats/json/json.h"
#include "formats/json/members.h"

void json_put_value(struct buffer *out, const struct value *value)
{
	if (value->form == FORM_ARRAY) {
		buffer_put_byte(out, '[');
		for (size_t i = 0; i < value_item_count(value); i++) {
			struct value item = value_item(value, i);

			json_next(out, NULL);
			json_put_value(out, &item);
		}
		buffer_put_byte(out, ']');
	} else if (form_is_text(value->form)) {
		json_put_string(out, value->text);
	} else if (value->form == FORM_TIME) {
		buffer_put_decimal(out, value->number.bits, 0);
	} else if (value->form == FORM_DECIMAL || value->form == FORM_DURATION) {
		value_put(out, value);
	} else {
		buffer_put_byte(out, '"');
		value_put(out, value);
		buffer_put_byte(out, '"');
	}
}

static void put_fields(const struct record *record, struct buffer *out)
{
	struct value value;

	json_open(out, "fields", '{');
	vector_for_each(field, &record->event->fields) {
		if (!value_of_payload(record, field, &value))
			continue;
		json_string(out, NULL, field->name);
		buffer_put_byte(out, ':');
		json_put_value(out, &value);
	}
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
		struct weights weights = record_weights(record);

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

	for (const struct field_kind *kind = field_kinds; kind->member; kind++) {
		struct number number = { sample->numbers[kind->member - SAMPLE_FIRST_NUMBER] };

		if (!sample_has(sample, kind->member))
			continue;
		json_next(out, kind->name);
		json_put_value(out, &(struct value){ kind->form, number });
	}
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
