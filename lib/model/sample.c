/* A sample's own fields. */
#include "lib/model/sample.h"

static_assert(offsetof(struct sample, dump_size) ==
		      offsetof(struct sample, numbers[SAMPLE_DUMP_SIZE - SAMPLE_FIRST_NUMBER]),
	      "the numbers follow enum sample_field");
static_assert(offsetof(struct sample, insn) ==
		      offsetof(struct sample, blobs[SAMPLE_INSN - SAMPLE_FIRST_BYTES]),
	      "the runs of bytes follow enum sample_field");

const char *stack_end_name(enum stack_end end)
{
	static const char *const names[STACK_END_COUNT] = {
		[STACK_END_NONE] = "none",
		[STACK_END_RECORDED] = "recorded",
		[STACK_END_ROOT] = "root",
		[STACK_END_DUMP_TOO_SHORT] = "dump-too-short",
		[STACK_END_NO_FILE] = "no-file",
		[STACK_END_WRONG_BUILD] = "wrong-build",
		[STACK_END_NO_CFI] = "no-cfi",
		[STACK_END_BAD_CFI] = "bad-cfi",
		[STACK_END_MAX_STACK] = "max-stack",
		[STACK_END_STACK_SWITCH] = "stack-switch",
		[STACK_END_BAD_ADDRESS] = "bad-address",
	};

	return end < STACK_END_COUNT ? names[end] : "unknown";
}
