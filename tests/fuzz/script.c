/* The text of perf script is read to its end, through resets, and its stacks are folded. */
#include "formats/script/reader.h"
#include "lib/profile/calltree.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct model model;
	struct source source;
	struct calltree tree = {};
	struct record record;
	bool is_script;

	if (!size)
		return 0;
	model_init(&model);
	model.table_cap = 64;
	source_init_memory(&source, bytes_of(data, size));
	error_free(script_recognize(&source, &is_script));

	struct reader *reader = script_reader_create(&model, &source, "");
	struct error *error;

	while (!(error = reader->next(reader, &record)) && record.type != RECORD_END) {
		model_apply(&model, &record);
		if (record.type == RECORD_SAMPLE)
			calltree_find_sample(&tree, &model, &record);
		if (model_is_full(&model))
			model_reset(&model);
	}
	error_free(error);
	reader->destroy(reader);
	calltree_deinit(&tree);
	source_deinit(&source);
	model_deinit(&model);
	return 0;
}
