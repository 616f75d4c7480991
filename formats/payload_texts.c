/* The payloads of samples as text. */
#include "formats/payload_texts.h"

#include "formats/perf/tracing.h"

void payload_texts_deinit(struct payload_texts *texts)
{
	for (size_t id = 0; id < texts->by_event.memo.count; id++)
		tracepoint_text_destroy(texts->by_event.slots[id]);
	memo_deinit(&texts->by_event);
}

void payload_texts_put(struct payload_texts *texts, const struct print_options *options,
		       const struct record *record, struct buffer *out)
{
	struct tracepoint_text **text = memo_at(&texts->by_event, 0, record->event->id);

	if (unlikely(!*text)) {
		struct tracepoint_kernel kernel = perf_tracing_kernel(record->event->machine);

		kernel.find_function = options->kernel.find_function;
		kernel.context = options->kernel.context;
		*text = tracepoint_text_create(record->event, &kernel);
	}
	tracepoint_text_put(*text, &record->sample, out);
}
