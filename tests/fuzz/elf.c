/* All that is read of a binary for its names: DWARF, dynamic symbols and FDEs. The input is ELF. */
#include <assert.h>
#include <sys/mman.h>

#include "lib/base/file.h"
#include "lib/binary/binary.h"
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
	AUTO_CLOSE int fd = memfd_create("elf", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	const struct search_paths paths = {};
	struct finder finder = { &paths };
	struct binary *binary = NULL;

	error_free(file_write_all(fd, bytes_of(data, size)) ?:
			   binary_open(&finder, BINARY_PROGRAM, path, &binary));
	if (binary)
		name_all(binary, size);
	binary_close(binary);
	finder_deinit(&finder);
	return 0;
}
