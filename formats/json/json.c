/* Appends JSON. */
#include "formats/json/json.h"

#include "lib/base/text.h"

void json_put_string(struct buffer *out, struct bytes text)
{
	buffer_put_byte(out, '"');
	for (size_t at = 0, length; at < text.size; at += max(length, 1)) {
		const uint8_t *next = text.data + at;

		length = *next < 0x80 ? 1 : text_utf8_length(bytes_of(next, text.size - at));
		if (!length)
			buffer_put_string(out, "\\ufffd");
		else if (*next == '"' || *next == '\\')
			buffer_printf(out, "\\%c", *next);
		else if (*next < ' ' || *next == 0x7f || (*next == 0xc2 && next[1] < 0xa0))
			buffer_printf(out, "\\u%04x", next[length - 1]);
		else
			buffer_put(out, next, length);
	}
	buffer_put_byte(out, '"');
}
