/*
 * All that is read of a binary for its names: DWARF, dynamic symbols and FDEs. The input is ELF,
 * and stands for its own .dwp too, so a seed may have the sections of both.
 */
#include "lib/binary/binary.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/fuzz.h"

#define OFFSETS_MAX 4096

static void name_all(struct binary *binary, size_t size)
{
	struct binary_names names = {};

	for (uint64_t offset = 0; offset < min(size, OFFSETS_MAX); offset += 5) {
		enum binary_status status = binary_name(binary, offset, true, &names);

		assert(status == (names.symbol.name ? BINARY_FOUND : BINARY_NO_NAME));
		vector_for_each(frame, &names.frames)
			assert(bytes_of_string(frame->name).size +
				       bytes_of_string(frame->file).size <
			       SIZE_MAX / 2);
	}
	vector_deinit(&names.frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *path = put_in_folder("program", bytes_of(data, size));
	const struct search_paths paths = {};
	struct finder finder = { &paths };
	struct binary *binary = NULL;

	free(put_in_folder("program.dwp", bytes_of(data, size)));
	error_free(binary_open(&finder, BINARY_PROGRAM, path, &binary));
	if (binary)
		name_all(binary, size);
	binary_close(binary);
	finder_deinit(&finder);
	return 0;
}
