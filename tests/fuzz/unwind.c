/*
 * The unwinder on arbitrary registers and stacks, over this process's own code. It must end, and
 * its quick path must agree with its general one.
 *
 * The input is an architecture's number, and then 32 bits for each register and stack word.
 */
#include <assert.h>

#include "lib/base/cursor.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/self.h"

#define STACK 0x10000000
#define GENERATED 0x20000000
#define REGISTERS 34

/* Random words would hardly ever be addresses, so two bits say what a word points to. */
static uint64_t expand(const struct space *space, uint32_t word)
{
	const struct mapping *mapping = space_next(space, 0);

	switch (word >> 30) {
	case 0: return word & BIT(29) ? -(uint64_t)(uint8_t)word : (uint8_t)word;
	case 1: return STACK + (word & 0x1ff) * 4;
	default:
		for (unsigned int skip = word >> 26 & 0x1f; skip; skip--)
			mapping = space_next(space, mapping->end) ?: space_next(space, 0);
		return mapping->start + (word & 0x3ffffff) % (mapping->end - mapping->start);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const arches[] = { "x86_64", "aarch64", "i686", "armv7l", "s390x" };
	static struct self self;
	struct cursor input = cursor_over(bytes_of(data, size), 0, false);
	AUTO_BUFFER struct buffer dump = {};
	uint64_t registers[64] = {};
	struct sample quick, general;

	if (!self.machine) {
		self_init(&self);
		self_map(&self, "//anon",
			 (struct mapping){ GENERATED, GENERATED + KIB(4), GENERATED });
	}
	if (model_is_full(&self.model))
		model_reset(&self.model);
	machine_set_arch(self.machine,
			 bytes_of_string(arches[cursor_u8(&input) % ARRAY_SIZE(arches)]));

	const struct arch *arch = self.machine->arch;
	const struct space *space = thread_space(self.thread);

	for (size_t i = 0; i < REGISTERS; i++)
		registers[i] = htole64(expand(space, cursor_u32(&input)));
	registers[arch->registers[arch->sp].perf] = htole64(STACK);
	while (cursor_left(&input) >= 4) {
		buffer_put_le64(&dump, expand(space, cursor_u32(&input)));
		dump.size -= 8U - arch->word_size;
	}

	/* Stitching has nothing to borrow from here, and takes the general path. */
	struct unwind_options options = { .max_stack = UINT64_MAX };
	struct bytes exact = bytes_clone(buffer_view(&dump));

	error_free(self_unwind(&self, options, registers, exact, &quick));
	options.stitch = true;
	error_free(self_unwind(&self, options, registers, exact, &general));
	bytes_free(exact);
	assert(quick.stack && quick.stack == general.stack && quick.stack_end == general.stack_end);
	return 0;
}
