/* Stands in for the disassembler in a build without Zydis. */
#include "lib/disasm/disasm.h"

struct error *disasm_check(void)
{
	return error_new("this build cannot read x86 instructions: it was made without libzydis");
}

bool disasm_decode(struct bytes code, unsigned int bits, uint64_t address,
		   struct x86_instruction *instruction)
{
	return false;
}

bool disasm_put_text(struct bytes code, unsigned int bits, uint64_t address, struct buffer *out)
{
	return false;
}
