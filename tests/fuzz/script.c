/* The text of perf script gives the same stacks whether or not the reader's caches are emptied. */
#include <assert.h>

#include "formats/folded/writer.h"
#include "formats/script/reader.h"
#include "tests/fuzz/fuzz.h"

static void fold(struct bytes text, bool with_resets, struct sink *sink)
{
	struct model model;
	struct source source;
	struct calltree tree = {};
	struct record record;
	bool is_script;

	model_init(&model);
	source_init_memory(&source, text);
	error_free(script_recognize(&source, &is_script));

	struct reader *reader = script_reader_create(&model, &source, "");
	struct error *error;

	while (!(error = reader->next(reader, &record)) && record.type != RECORD_END) {
		model_apply(&model, &record);
		if (record.type != RECORD_SAMPLE)
			continue;
		calltree_add(&tree, calltree_find_sample(&tree, &model, &record), 1);
		if (with_resets)
			model_reset(&model);
	}
	sink_init(sink, -1);
	folded_write(&tree, sink);
	buffer_put_string(&sink->buffer, error ? error->message : "");
	error_free(error);
	reader->destroy(reader);
	calltree_deinit(&tree);
	source_deinit(&source);
	model_deinit(&model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sink cached, fresh;

	if (!size)
		return 0;
	fold(bytes_of(data, size), false, &cached);
	fold(bytes_of(data, size), true, &fresh);
	assert(bytes_equal(buffer_view(&cached.buffer), buffer_view(&fresh.buffer)));
	sink_deinit(&cached);
	sink_deinit(&fresh);
	return 0;
}
