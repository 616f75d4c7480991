/* Nested facts, as indented text or as one JSON object. */
#include "formats/info/outline.h"

#include "formats/json/json.h"
#include "lib/base/cursor.h"
#include "lib/base/text.h"

static void put_label(struct outline *outline, const char *label)
{
	struct buffer *out = outline->out;

	if (outline->json) {
		size_t start = out->size;

		json_next(out, label);
		for (size_t i = start; i < out->size; i++)
			out->data[i] = out->data[i] == ' ' ? '_' : out->data[i];
		return;
	}
	buffer_fill(out, ' ', 2 * (size_t)(outline->depth - outline->item_starts));
	if (outline->item_starts || !label)
		buffer_put_string(out, "- ");
	if (label)
		buffer_printf(out, "%s: ", label);
	outline->item_starts = false;
}

static void end_value(struct outline *outline)
{
	if (!outline->json)
		buffer_put_byte(outline->out, '\n');
}

void outline_begin(struct outline *outline)
{
	buffer_put_string(outline->out, outline->json ? "{" : "");
}

void outline_end(struct outline *outline)
{
	buffer_put_string(outline->out, outline->json ? "}\n" : "");
}

static void open_level(struct outline *outline, const char *label, char bracket)
{
	if (outline->json) {
		put_label(outline, label);
		buffer_put_byte(outline->out, (uint8_t)bracket);
	} else if (label) {
		put_label(outline, label);
		outline->out->data[outline->out->size - 1] = '\n';
	} else {
		outline->item_starts = true;
	}
	outline->depth++;
}

static void close_level(struct outline *outline, char bracket)
{
	if (outline->json)
		buffer_put_byte(outline->out, (uint8_t)bracket);
	outline->item_starts = false;
	outline->depth--;
}

void outline_open_group(struct outline *outline, const char *label)
{
	open_level(outline, label, '{');
}

void outline_close_group(struct outline *outline)
{
	close_level(outline, '}');
}

void outline_open_list(struct outline *outline, const char *label)
{
	open_level(outline, label, '[');
}

void outline_close_list(struct outline *outline)
{
	close_level(outline, ']');
}

void outline_bytes(struct outline *outline, const char *label, struct bytes text)
{
	if (!text.size)
		return;
	put_label(outline, label);
	if (outline->json)
		json_put_string(outline->out, text);
	else
		text_escape(outline->out, text, NULL);
	end_value(outline);
}

void outline_text(struct outline *outline, const char *label, const char *text)
{
	outline_bytes(outline, label, bytes_of_string(text));
}

void outline_printf(struct outline *outline, const char *label, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);
	va_end(arguments);
	outline_text(outline, label, text);
}

void outline_number(struct outline *outline, const char *label, int64_t value)
{
	put_label(outline, label);
	buffer_put_signed(outline->out, value, 0);
	end_value(outline);
}

void outline_amount(struct outline *outline, const char *label, uint64_t value, const char *unit)
{
	put_label(outline, label);
	buffer_put_decimal(outline->out, value, 0);
	if (unit && !outline->json)
		buffer_printf(outline->out, " %s", unit);
	end_value(outline);
}

void outline_count(struct outline *outline, const char *label, uint64_t value)
{
	outline_amount(outline, label, value, NULL);
}

void outline_flag(struct outline *outline, const char *label, bool value)
{
	put_label(outline, label);
	buffer_put_string(outline->out, outline->json ? (value ? "true" : "false") :
					value	      ? "yes" :
							"no");
	end_value(outline);
}

void outline_time(struct outline *outline, const char *label, uint64_t nanoseconds)
{
	if (outline->json)
		outline_count(outline, label, nanoseconds);
	else
		outline_printf(outline, label, "%llu.%06llu s", nanoseconds / NSEC_PER_SEC,
			       nanoseconds % NSEC_PER_SEC / 1000);
}

void outline_words(struct outline *outline, const char *label, struct bytes words)
{
	AUTO_BUFFER struct buffer line = {};

	if (outline->json)
		outline_open_list(outline, label);
	for (struct cursor cursor = cursor_over(words, 0, false); cursor_left(&cursor);) {
		struct bytes word = cursor_string(&cursor);

		if (outline->json) {
			json_bytes(outline->out, NULL, word);
			continue;
		}
		buffer_put_string(&line, line.size ? " " : "");
		text_quote_for_shell(&line, word);
	}
	if (outline->json)
		outline_close_list(outline);
	else
		outline_bytes(outline, label, buffer_view(&line));
}
