/* What the parts of a flame graph's file share. */
#include "formats/svg/painter.h"

#include <inttypes.h>

#define LEGEND_NAME_SIZE_MAX 22

static void put_xml(struct buffer *out, struct bytes text)
{
	for (size_t at = 0; at < text.size; at++) {
		struct bytes rest = bytes_of(text.data + at, text.size - at);
		uint8_t byte = text.data[at];

		if (byte == '<' || byte == '>' || byte == '&') {
			buffer_put_string(out, byte == '<' ? "&lt;" :
					       byte == '>' ? "&gt;" :
							     "&amp;");
		} else if (byte == 0xef && (bytes_start_with(rest, "\xef\xbf\xbe") ||
					    bytes_start_with(rest, "\xef\xbf\xbf"))) {
			buffer_put_string(out, "&#xfffd;"); /* XML forbids those two */
			at += 2;
		} else {
			buffer_put_byte(out, byte);
		}
	}
}

void svg_put_text(struct buffer *out, struct bytes text, size_t room)
{
	size_t letters = 0, cut = 0;

	for (size_t at = 0; at < text.size && letters <= room; at++)
		if ((text.data[at] & 0xc0) != 0x80 && letters++ == room - 2)
			cut = at;
	put_xml(out, letters <= room ? text : bytes_of(text.data, cut));
	if (letters > room)
		buffer_put_string(out, "..");
}

double svg_put_legend_entry(struct buffer *out, double x, double y, uint32_t colour,
			    struct bytes name)
{
	buffer_printf(out,
		      "<rect x=\"%.0f\" y=\"%.0f\" width=\"10\" height=\"10\" fill=\"#%06" PRIx32
		      "\"/><text x=\"%.0f\" y=\"%.0f\">",
		      x, y - 9, colour, x + 14, y);
	svg_put_text(out, name, LEGEND_NAME_SIZE_MAX);
	buffer_put_string(out, "</text>");
	return x + 30 + LETTER * (double)min(name.size, LEGEND_NAME_SIZE_MAX);
}
