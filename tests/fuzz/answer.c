/* The reader of an engine's rows. Decoding a value never makes it longer. */
#include "lib/query/answer.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct answer_row row = {}, items = {};
	AUTO_BUFFER struct buffer text = {};

	answer_split(bytes_of(data, size), &row);
	vector_for_each(cell, &row) {
		text.size = 0;
		answer_put_text(&text, cell->value);
		assert(cell->value.size && text.size <= cell->value.size);
		answer_split(cell->value, &items);
	}
	vector_deinit(&row);
	vector_deinit(&items);
	return 0;
}
