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
		/* No text has a NUL, so there is no need to wait for the end of such a line. */
		if (!end && memchr(source->at + start, '\0', min(size, KIB(4))) && size >= KIB(4))
			break;
	}
	*line = size ? bytes_of(source->at + start, size) : (struct bytes){};
	return NULL;
}
