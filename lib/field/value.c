/* What a field holds in one sample, and how that is written. */
#include "lib/field/value.h"

#include "lib/field/wall_time.h"

/* In the order of enum sample_flag. */
static const char *const flag_names[] = {
	"branch",   "call",	   "return",	"conditional", "syscall",  "async",   "interrupt",
	"tx_abort", "trace_begin", "trace_end", "in_tx",       "vm_entry", "vm_exit",
};

uint64_t sample_flag_named(struct bytes name)
{
	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++)
		if (bytes_equal(name, bytes_of_string(flag_names[i])))
			return BIT(i);
	return 0;
}

static enum value_form form_by_type(const struct event_field *field)
{
	if (field->type > FIELD_HEX)
		return field->type == FIELD_STRING ? FORM_TEXT : FORM_BYTES;
	return field->item_size ? FORM_ARRAY : field->type == FIELD_HEX ? FORM_HEX : FORM_DECIMAL;
}

enum value_form form_of_payload(const struct event_field *field)
{
	enum value_form form = form_by_type(field);

	return form == FORM_DECIMAL && bytes_end_with(bytes_of_string(field->name), "_ns") ?
		       FORM_DURATION :
		       form;
}

bool value_of_payload(const struct record *record, const struct event_field *field,
		      struct value *value)
{
	struct field_value read;

	if (!event_read_field(record->event, field, &record->sample, &read))
		return false;
	*value = (struct value){
		.form = form_by_type(field),
		.number = { read.number, field->type == FIELD_SIGNED && (int64_t)read.number < 0 },
		.text = read.bytes,
		.items = field,
		.big_endian = read.big_endian,
	};
	return true;
}

struct value value_item(const struct value *array, size_t index)
{
	struct field_value whole = { .bytes = array->text, .big_endian = array->big_endian };
	uint64_t bits = field_item(array->items, &whole, index);

	return (struct value){
		.form = form_of_item(array->items),
		.number = { bits, array->items->type == FIELD_SIGNED && (int64_t)bits < 0 },
	};
}

static void put_hex(struct buffer *out, uint64_t bits)
{
	buffer_put_string(out, "0x");
	buffer_put_hex(out, bits, 0);
}

static void put_flags(struct buffer *out, uint64_t flags)
{
	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++) {
		if (!(flags & BIT(i)))
			continue;
		flags &= ~BIT(i);
		buffer_put_string(out, flag_names[i]);
		if (!flags)
			return;
		buffer_put_byte(out, '|');
	}
	put_hex(out, flags);
}

void value_put(struct buffer *out, const struct value *value)
{
	uint64_t bits = value->number.bits;

	switch (value->form) {
	case FORM_DECIMAL:
	case FORM_DURATION:
		if (value->number.negative)
			buffer_put_signed(out, (int64_t)bits, 0);
		else
			buffer_put_decimal(out, bits, 0);
		break;
	case FORM_HEX: put_hex(out, bits); break;
	case FORM_TIME:
		buffer_put_decimal(out, bits / NSEC_PER_SEC, 0);
		buffer_put_byte(out, '.');
		buffer_put_zero_padded(out, bits % NSEC_PER_SEC, 9);
		break;
	case FORM_WALL_TIME: wall_time_put(out, bits, 9); break;
	case FORM_FLAGS: put_flags(out, bits); break;
	case FORM_TEXT:
	case FORM_PATH: buffer_put_bytes(out, value->text); break;
	default: buffer_put_hex_bytes(out, value->text); break;
	}
}
