/* Lines of an input that is text. */
#include "formats/line.h"

struct error *line_at(struct source *source, size_t start, struct bytes *line)
{
	size_t size = 0;

	for (const uint8_t *end = NULL; !end && size <= LINE_SIZE_MAX;) {
		TRY(source_need(source, start + size + 1));

		size_t available = min(source_window(source).size - start, LINE_SIZE_MAX + 1);

		if (available == size)
			break;
		end = memchr(source->at + start + size, '\n', available - size);
		size = end ? (size_t)(end - source->at) - start + 1 : available;
	}
	*line = size ? bytes_of(source->at + start, size) : (struct bytes){};
	return NULL;
}
