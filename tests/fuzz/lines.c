/* The parser of DWARF line tables. The input is all three sections at once. */
#include "lib/binary/lines.h"

#include <assert.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes section = bytes_of(data, size);
	struct lines lines = {};

	lines_parse(&lines, &(struct line_sections){ section, section, section }, 0, "/src");
	vector_for_each(sequence, &lines.sequences) {
		const struct line_row *row = lines_find(&lines, sequence->start);

		assert(row && row->address <= sequence->start);
		lines_path(&lines, row->file);
	}
	lines_deinit(&lines);
	return 0;
}
