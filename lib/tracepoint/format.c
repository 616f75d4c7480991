/* Typed fields from the text of a tracefs format file. */
#include "lib/tracepoint/format.h"

#include <ctype.h>

#include "lib/base/text.h"
#include "lib/model/machine.h"

static bool take_prefix(struct bytes *text, const char *prefix)
{
	size_t size = strlen(prefix);

	if (!bytes_start_with(*text, prefix))
		return false;
	*text = text_trim(bytes_of(text->data + size, text->size - size));
	return true;
}

/* Takes off `text` what comes before the separator, or all if it has none. */
static struct bytes take_until(struct bytes *text, char separator)
{
	const uint8_t *end = text->size ? memchr(text->data, separator, text->size) : NULL;
	struct bytes part = end ? bytes_of(text->data, (size_t)(end - text->data)) : *text;

	*text = end ? bytes_of(end + 1, text->size - part.size - 1) : bytes_of("", 0);
	return text_trim(part);
}

static bool parse_number(struct bytes text, uint32_t *number)
{
	*number = 0;
	for (size_t i = 0; i < text.size; i++) {
		if (!isdigit(text.data[i]))
			return false;
		*number = *number * 10 + (text.data[i] - '0');
	}
	return text.size && text.size <= 9;
}

/* Takes "KEY NUMBER;" off a line. */
static bool take_number(struct bytes *line, const char *key, uint32_t *number)
{
	struct bytes part = take_until(line, ';');

	return take_prefix(&part, key) && parse_number(part, number);
}

uint32_t tracepoint_type_size(struct bytes type, const struct machine *machine)
{
	static const struct {
		const char *ending;
		uint8_t size;
	} types[] = {
		{ "char", 1 }, { "bool", 1 }, { "u8", 1 },	  { "s8", 1 },	{ "short", 2 },
		{ "u16", 2 },  { "s16", 2 },  { "int", 4 },	  { "u32", 4 }, { "s32", 4 },
		{ "u64", 8 },  { "s64", 8 },  { "long long", 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (bytes_end_with(type, types[i].ending))
			return types[i].size;
	if (bytes_end_with(type, "long") || bytes_end_with(type, "*"))
		return machine->arch ? machine->arch->word_size : 8;
	return 0;
}

static bool is_integer_size(uint32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Takes the last word off a declaration. */
static struct bytes take_name(struct bytes *declaration)
{
	size_t at = declaration->size;

	while (at && (isalnum(declaration->data[at - 1]) || declaration->data[at - 1] == '_'))
		at--;

	struct bytes name = bytes_of(declaration->data + at, declaration->size - at);

	*declaration = text_trim(bytes_of(declaration->data, at));
	return name;
}

/* A declaration is "TYPE NAME", "TYPE NAME[LENGTH]" or "__data_loc TYPE[] NAME". */
static void add_field(struct event *event, struct bytes declaration, struct event_field field)
{
	if (take_prefix(&declaration, "__data_loc"))
		field.place = FIELD_DATA_LOC;
	else if (take_prefix(&declaration, "__rel_loc"))
		field.place = FIELD_REL_LOC;

	bool is_array = field.place != FIELD_IN_RAW ||
			memchr(declaration.data, '[', declaration.size);
	struct bytes type = take_until(&declaration, '['), length = take_until(&declaration, ']');

	declaration = text_trim(declaration);

	struct bytes name = take_name(declaration.size && field.place ? &declaration : &type);
	uint32_t count;

	if (!name.size || bytes_start_with(name, "common_"))
		return;
	take_prefix(&type, "const ");
	if (bytes_end_with(type, "*") || bytes_start_with(name, "__probe_"))
		field.type = FIELD_HEX;
	if ((is_array || !field.size) && bytes_equal(type, bytes_of_string("char")))
		field.type = FIELD_STRING;
	else if (is_array && parse_number(length, &count) && count && !field.place)
		field.item_size = field.size / count;
	else if (is_array)
		field.item_size = tracepoint_type_size(type, event->machine);
	if (field.type != FIELD_STRING &&
	    !is_integer_size(is_array ? field.item_size : field.size)) {
		field.type = FIELD_BYTES;
		field.item_size = 0;
	}
	event_add_field(event, name, field);
}

void tracepoint_set_format(struct event *event, struct bytes format)
{
	struct bytes line;

	format = bytes_until_nul(format);
	free(event->format);
	event->format = bytes_to_string(format);
	while (text_next_line(&format, &line)) {
		struct bytes declaration = take_until(&line, ';');
		struct event_field field = {};
		uint32_t is_signed;

		if (!take_prefix(&declaration, "field:") ||
		    !take_number(&line, "offset:", &field.offset) ||
		    !take_number(&line, "size:", &field.size))
			continue;
		if (take_number(&line, "signed:", &is_signed) && is_signed)
			field.type = FIELD_SIGNED;
		add_field(event, declaration, field);
	}
}

struct bytes tracepoint_format_value(struct bytes format, const char *key)
{
	struct bytes line;

	while (text_next_line(&format, &line))
		if (take_prefix(&line, key))
			return line;
	return bytes_of("", 0);
}

bool tracepoint_format_id(struct bytes format, uint64_t *id)
{
	uint32_t number;
	bool found = parse_number(tracepoint_format_value(format, "ID:"), &number);

	*id = number;
	return found;
}
