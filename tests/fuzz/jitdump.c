/* The jitdump parser, fed in two parts as from a growing file, and look-ups in what it gives. */
#include "lib/jit/jitdump.h"

#include <assert.h>

#include "tests/fuzz/fuzz.h"

static void parse_up_to(struct jitdump *dump, const uint8_t *data, size_t end)
{
	if (dump->offset && dump->offset < end)
		error_free(jitdump_parse_records(dump, bytes_of(data + dump->offset,
								end - dump->offset)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jitdump dump = {};
	struct bytes file;
	uint32_t line;

	error_free(jitdump_parse_header(&dump, bytes_of(data, size)));
	parse_up_to(&dump, data, size / 2);
	parse_up_to(&dump, data, size);
	for (size_t i = 0; i < dump.codes.entries.count; i++) {
		const struct jit_code *code = dump.codes.entries.items[i].code;
		uint64_t address = code->start + code->size / 2, time = code->from / 2 * 2;
		struct jit_match match = jit_codes_find(&dump.codes, address, time);

		assert(match.from <= time && time < match.until);
		assert(!match.code || address - match.code->start < match.code->size);
		jitdump_find_line(code, address, &file, &line);
	}
	jitdump_deinit(&dump);
	return 0;
}
