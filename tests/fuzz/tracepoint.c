/* A tracefs format up to a NUL, and after that a payload to print by it. */
#include "lib/model/machine.h"
#include "lib/model/sample.h"
#include "lib/tracepoint/format.h"
#include "lib/tracepoint/text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes format = bytes_until_nul(bytes_of(data, size));
	size_t start = min(format.size + 1, size);
	AUTO_BUFFER struct buffer out = {};

	/* A whole model would take longer to set up than the rest takes to run. */
	struct machine machine = { .big_endian = size % 2 };
	struct event *event = xnew(struct event);
	struct tracepoint_kernel kernel = { bytes_of_string("0x5 : \"five\"\n"),
					    .word_size = size % 3 ? 8 : 4 };

	event->machine = &machine;
	tracepoint_set_format(event, format);

	struct tracepoint_text *text = tracepoint_text_create(event, &kernel);

	tracepoint_text_put(text, &(struct sample){ .raw = bytes_of(data + start, size - start) },
			    &out);
	tracepoint_text_destroy(text);
	event_destroy(event);
	return 0;
}
