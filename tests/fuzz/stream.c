/* The stream reader, with consumers of what it gives. What it accepts must survive a rewrite. */
#include <assert.h>

#include "formats/folded/writer.h"
#include "formats/info/contents.h"
#include "formats/stream/reader.h"
#include "formats/stream/writer.h"
#include "tests/fuzz/fuzz.h"

static bool pass(struct bytes stream, struct sink *copy)
{
	struct model model;
	struct source source;
	struct record record;
	struct calltree tree = {};
	struct contents contents = {};
	struct error *error;
	struct sink text;

	model_init(&model);
	model.table_cap = 256;
	source_init_memory(&source, stream);
	sink_init(&text, -1);

	struct reader *reader = stream_reader_create(&model, &source);
	struct stream_writer *writer = stream_writer_create(&model, copy);

	while (!(error = reader->next(reader, &record))) {
		model_apply(&model, &record);
		stream_write(writer, &record);
		if (record.type == RECORD_END)
			break;
		contents_add(&contents, &model, &record);
		if (record.type == RECORD_SAMPLE)
			calltree_add(&tree, calltree_find_sample(&tree, &model, &record), 1);
		if (model_is_full(&model))
			model_reset(&model);
	}
	folded_write(&tree, &text);
	contents_describe(&contents, &model, true, &(struct outline){ .out = &text.buffer });

	bool is_whole = !error;

	error_free(error);
	contents_deinit(&contents);
	calltree_deinit(&tree);
	stream_writer_destroy(writer);
	reader->destroy(reader);
	sink_deinit(&text);
	source_deinit(&source);
	model_deinit(&model);
	return is_whole;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sink first, second;

	sink_init(&first, -1);
	sink_init(&second, -1);

	bool survives = !pass(bytes_of(data, size), &first) ||
			pass(buffer_view(&first.buffer), &second);

	assert(survives);
	sink_deinit(&first);
	sink_deinit(&second);
	return 0;
}
