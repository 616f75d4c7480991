/* Go's table of functions. The input is an ELF file. */
#include <assert.h>

#include "lib/golang/find.h"
#include "lib/unwind/go.h"
#include "tests/fuzz/fuzz.h"

#define FUNCTIONS_MAX 16
#define ADDRESSES_MAX 32

static void ask_at(const struct go_table *table, uint64_t vaddr, struct debug_frames *frames)
{
	struct go_function function;
	struct rule rule;
	uint64_t end;

	if (go_rule(table, vaddr % 2 ? &arch_arm64 : &arch_x86_64, vaddr, true, &rule, &end))
		assert(end > vaddr);
	if (!go_function_at(table, vaddr, &function))
		return;
	go_function_frames(table, &function, vaddr, frames);
	assert(frames->count && frames->count <= 1 + GO_INLINE_DEPTH_MAX);
	vector_for_each(frame, frames)
		assert(strlen(frame->name) < table->names.size &&
		       (!frame->file || strlen(frame->file) < table->files.size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = elf_file_adopt("input", bytes_to_string(bytes_of(data, size)),
					       size);
	struct debug_frames frames = {};
	struct faults faults = {};
	AUTO_FREE struct go_table *table = file ? go_table_find(file, &faults) : NULL;

	for (uint32_t number = 0; table && number < min(table->function_count, FUNCTIONS_MAX);
	     number++)
		for (uint64_t at = 0; at < ADDRESSES_MAX; at++)
			ask_at(table, table->text + go_function_offset(table, number) + at,
			       &frames);
	vector_deinit(&frames);
	faults_deinit(&faults);
	elf_file_close(file);
	return 0;
}
