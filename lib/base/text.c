/* Untrusted text. */
#include "lib/base/text.h"

#include <ctype.h>
#include <errno.h>

size_t text_utf8_length(struct bytes text)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	uint8_t lead = text.data[0];

	if (lead < 0x80)
		return 1;

	size_t length = lead >= 0xf8 ? 0 :
			lead >= 0xf0 ? 4 :
			lead >= 0xe0 ? 3 :
			lead >= 0xc0 ? 2 :
				       0;

	if (!length || length > text.size)
		return 0;

	uint32_t point = lead & (0x7f >> length);

	for (size_t i = 1; i < length; i++) {
		if ((text.data[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text.data[i] & 0x3f);
	}
	if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
		return 0;
	return length;
}

/* The length of the character at the start of text if it can be shown as it is, else 0. */
static size_t printable_length(struct bytes text, const char *also)
{
	uint8_t lead = text.data[0];

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f && !(also && strchr(also, lead));

	size_t length = text_utf8_length(text);
	bool c1_control = length == 2 && lead == 0xc2 && text.data[1] < 0xa0;

	return c1_control ? 0 : length;
}

void text_escape(struct buffer *out, struct bytes text, const char *also)
{
	for (size_t start = 0, at = 0; at < text.size; start = ++at) {
		while (!also && at < text.size && text.data[at] >= ' ' && text.data[at] < 0x7f)
			at++;
		for (size_t length = 1; length && at < text.size; at += length)
			length = printable_length(bytes_of(text.data + at, text.size - at), also);
		buffer_put(out, text.data + start, at - start);
		if (at == text.size)
			break;

		uint8_t byte = text.data[at];

		if (byte == '\n' || byte == '\t' || byte == '\r')
			buffer_put_string(out, byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\r");
		else
			buffer_printf(out, "\\x%02x", byte);
	}
}

void text_escape_with_tabs(struct buffer *out, struct bytes text)
{
	for (const uint8_t *tab; text.size && (tab = memchr(text.data, '\t', text.size));) {
		text_escape(out, bytes_of(text.data, (size_t)(tab - text.data)), NULL);
		buffer_put_byte(out, '\t');
		text = bytes_of(tab + 1, text.size - (size_t)(tab + 1 - text.data));
	}
	text_escape(out, text, NULL);
}

struct bytes text_skip_bom(struct bytes text)
{
	return bytes_start_with(text, "\xef\xbb\xbf") ? bytes_of(text.data + 3, text.size - 3) :
							text;
}

struct bytes text_trim(struct bytes text)
{
	while (text.size && isspace(text.data[0]))
		text = bytes_of(text.data + 1, text.size - 1);
	while (text.size && isspace(text.data[text.size - 1]))
		text.size--;
	return text;
}

bool text_next_line(struct bytes *text, struct bytes *line)
{
	if (!text->size)
		return false;

	const uint8_t *end = memchr(text->data, '\n', text->size);
	size_t size = end ? (size_t)(end - text->data) : text->size;
	size_t taken = size + (end != NULL);

	*line = bytes_of(text->data, size - (size && text->data[size - 1] == '\r'));
	*text = bytes_of(text->data + taken, text->size - taken);
	return true;
}

bool text_scan_integer(const char **at, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**at))
		return false;
	errno = 0;
	*value = strtoull(*at, &end, strncasecmp(*at, "0x", 2) ? 10 : 16);
	if (errno)
		return false;
	*at = end;
	return true;
}

bool text_take_hex(struct bytes *text, uint64_t *value)
{
	const uint8_t *at = text->data, *end = at + text->size;
	uint64_t number = 0;

	while (at < end && (*at == ' ' || *at == '\t'))
		at++;
	if (end - at > 2 && at[0] == '0' && (at[1] | 0x20) == 'x')
		at += 2;

	const uint8_t *first = at;

	for (; at < end && isxdigit(*at); at++) {
		if (number >> 60)
			return false;
		number = number << 4 | ((*at & 15) + 9U * (*at >> 6)); /* letters have bit 6 */
	}
	*text = bytes_of(at, (size_t)(end - at));
	*value = number;
	return at > first;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strlen(a) + 1, columns = strlen(b) + 1;
	AUTO_FREE size_t *cost = xcalloc(rows, columns * sizeof(*cost));

	for (size_t i = 0; i < rows; i++) {
		for (size_t j = 0; j < columns; j++) {
			size_t at = i * columns + j;

			if (!i || !j) {
				cost[at] = i + j;
				continue;
			}

			bool differ = tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[j - 1]);
			size_t best = min(cost[at - columns], cost[at - 1]) + 1;

			best = min(best, cost[at - columns - 1] + differ);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = min(best, cost[at - 2 * columns - 2] + 1);
			cost[at] = best;
		}
	}
	return cost[rows * columns - 1];
}

const char *text_nearest(const char *typed, const char *const *candidates, size_t count)
{
	const char *nearest = NULL;
	size_t size = strlen(typed), limit = size / 3 + 2;

	for (size_t i = 0; i < count; i++) {
		size_t other = strlen(candidates[i]),
		       distance = max(size, other) - min(size, other);

		if (distance < limit)
			distance = edit_distance(typed, candidates[i]);
		if (distance < limit) {
			limit = distance;
			nearest = candidates[i];
		}
	}
	return nearest;
}

void text_quote_for_shell(struct buffer *out, struct bytes word)
{
	bool plain = word.size;

	for (size_t i = 0; i < word.size; i++)
		plain &= isalnum(word.data[i]) || strchr("_-+=/.,:@%", word.data[i]);
	buffer_put_string(out, plain ? "" : "'");
	for (size_t i = 0; i < word.size; i++) {
		if (word.data[i] == '\'')
			buffer_put_string(out, "'\\'");
		buffer_put_byte(out, word.data[i]);
	}
	buffer_put_string(out, plain ? "" : "'");
}
