/* Stands in for the x86-64 decoder in a build without Zydis. */
#include "lib/unwind/code/instruction.h"

const bool instruction_has_x86_64 = false;

bool instruction_decode_x86_64(struct bytes code, struct instruction *instruction)
{
	return false;
}
