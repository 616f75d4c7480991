/* Reads the rows that an engine gives. Engines write no white space between values. */
#include "lib/query/answer.h"

#include <ctype.h>

#include "lib/base/text.h"

/* Takes text off `json`, up to a comma or colon that is in no string or bracket. */
static bool take_value(struct bytes *json, struct bytes *value)
{
	size_t at = 0, depth = 0;
	bool in_string = false;

	for (; at < json->size; at++) {
		uint8_t byte = json->data[at];

		if (byte == '"')
			in_string = !in_string;
		else if (in_string)
			at += byte == '\\';
		else if (byte == '[' || byte == '{')
			depth++;
		else if ((byte == ']' || byte == '}') && !depth--)
			return false;
		else if ((byte == ',' || byte == ':') && !depth)
			break;
	}
	if (!at || in_string || depth)
		return false;
	*value = bytes_of(json->data, at);
	at += at < json->size;
	*json = bytes_of(json->data + at, json->size - at);
	return true;
}

/* NaN and Infinity are no JSON, so they count as strings. */
static enum answer_type type_of(struct bytes value)
{
	if (isdigit(value.data[value.data[0] == '-' && value.size > 1]))
		return ANSWER_NUMBER;
	if (value.data[0] == 'n')
		return ANSWER_NULL;
	return value.data[0] && strchr("[{tf", value.data[0]) ? ANSWER_OTHER : ANSWER_STRING;
}

bool answer_split(struct bytes json, struct answer_row *row)
{
	bool is_object = bytes_start_with(json, "{") && bytes_end_with(json, "}");

	row->count = 0;
	if (!is_object && !(bytes_start_with(json, "[") && bytes_end_with(json, "]")))
		return false;
	for (json = bytes_of(json.data + 1, json.size - 2); json.size;) {
		struct answer_cell cell = {};

		if ((is_object && !take_value(&json, &cell.name)) ||
		    !take_value(&json, &cell.value))
			return false;
		cell.type = type_of(cell.value);
		vector_push(row, cell);
	}
	return true;
}

static void put_utf8(struct buffer *out, uint32_t code)
{
	unsigned int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buffer_put_byte(out, (uint8_t)((more ? 0xff80 >> more : 0) | code >> 6 * more));
	while (more--)
		buffer_put_byte(out, 0x80 | (code >> 6 * more & 0x3f));
}

/* Takes \uXXXX off the start of `json`, if it is there. */
static bool take_unit(struct bytes *json, uint32_t *unit)
{
	uint64_t number;

	if (json->size < 6 || !bytes_start_with(*json, "\\u"))
		return false;

	struct bytes digits = bytes_of(json->data + 2, 4);

	if (!text_take_hex(&digits, &number) || digits.size)
		return false;
	*unit = (uint32_t)number;
	*json = bytes_of(json->data + 6, json->size - 6);
	return true;
}

void answer_put_text(struct buffer *out, struct bytes json)
{
	static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";

	if (json.size < 2 || json.data[0] != '"') {
		buffer_put_bytes(out, json);
		return;
	}
	for (json = bytes_of(json.data + 1, json.size - 2); json.size;) {
		uint32_t code, low;

		if (take_unit(&json, &code)) {
			if (code >> 10 == 0xd800 >> 10 && take_unit(&json, &low))
				code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
			put_utf8(out, code);
			continue;
		}

		size_t size = json.data[0] == '\\' && json.size > 1 ? 2 : 1;
		const char *letter = size == 2 ? memchr(letters, json.data[1], sizeof(letters)) :
						 NULL;

		buffer_put_byte(out,
				letter ? (uint8_t)controls[letter - letters] : json.data[size - 1]);
		json = bytes_of(json.data + size, json.size - size);
	}
}
