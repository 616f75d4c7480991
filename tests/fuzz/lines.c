/* The parser of DWARF line tables. The input is all three sections at once. */
#include <assert.h>

#include "lib/binary/dwarf/unit_index.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct section section = { .contents = bytes_of(data, size) };
	struct line_files files = { "/src" };
	struct unit_index index = {};
	AUTO_BUFFER struct buffer path = {};

	lines_parse(&index.lines, &files, &(struct line_sections){ &section, &section, &section },
		    0);
	vector_for_each(sequence, &index.lines.sequences) {
		const struct line_row *row = lines_find(&index.lines, sequence->start, 1);

		assert(row);
	}
	for (size_t number = 0; number < files.all.count; number++, path.size = 0)
		line_files_put_path(&files, number, &path);
	line_files_deinit(&files);
	unit_index_deinit(&index);
	return 0;
}
