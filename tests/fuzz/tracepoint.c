/* A tracefs format up to a NUL, and after that a payload to print by it. */
#include "lib/model/model.h"
#include "lib/tracepoint/format.h"
#include "lib/tracepoint/text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes format = bytes_until_nul(bytes_of(data, size));
	size_t start = min(format.size + 1, size);
	AUTO_BUFFER struct buffer out = {};
	struct model model;

	model_init(&model);

	struct event *event = model_add_event(&model, model_add_machine(&model));

	tracepoint_set_format(event, format);

	struct tracepoint_text *text = tracepoint_text_create(event, &(struct tracepoint_kernel){});

	tracepoint_text_put(text, &(struct sample){ .raw = bytes_of(data + start, size - start) },
			    &out);
	tracepoint_text_destroy(text);
	model_deinit(&model);
	return 0;
}
