/* The perf map parser. Every range that it accepts must then have a name. */
#include <assert.h>

#include "lib/jit/perf_map.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perf_map map = {};

	perf_map_parse(&map, bytes_of(data, size));
	for (size_t i = 0; i < map.codes.entries.count; i++) {
		const struct jit_code *code = map.codes.entries.items[i].code;
		const struct jit_code *found = jit_codes_find(&map.codes, code->start, 0).code;

		assert(!code->size || (found && found->name.size));
	}
	perf_map_deinit(&map);
	return 0;
}
