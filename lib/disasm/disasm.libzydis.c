/* x86 instructions, through Zydis. */
#include "lib/disasm/disasm.h"

#include <Zydis/Zydis.h>
#include <inttypes.h>

#define MOV_TO_CONTROL_REGISTER 0x22
#define LEGACY_PREFIXES "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"
#define PREFIX_DS 0x3e
#define PREFIX_REX2 0xd5
#define REX2_MAP_0F 0x80
#define OPCODE_JMPABS 0xa1

struct error *disasm_check(void)
{
	return NULL;
}

static ZydisDecoder decoder_for(unsigned int bits)
{
	ZydisDecoder decoder;

	if (bits == 16)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16);
	else if (bits == 32)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return decoder;
}

static enum x86_flow flow_of(const ZydisDecodedInstruction *decoded)
{
	bool is_far = decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_JMP: return is_far ? X86_FAR : X86_JUMP;
	case ZYDIS_MNEMONIC_CALL: return is_far ? X86_FAR : X86_CALL;
	case ZYDIS_MNEMONIC_RET: return is_far ? X86_FAR : X86_RETURN;
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3: return X86_INTERRUPT;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET: return X86_INTERRUPT_RETURN;
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER: return X86_SYSCALL;
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_SYSEXIT: return X86_SYSCALL_RETURN;
	case ZYDIS_MNEMONIC_VMLAUNCH:
	case ZYDIS_MNEMONIC_VMRESUME: return X86_VM_ENTRY;
	case ZYDIS_MNEMONIC_VMCALL: return X86_VM_CALL;
	case ZYDIS_MNEMONIC_PTWRITE: return X86_PTWRITE;
	case ZYDIS_MNEMONIC_MOV:
		return decoded->opcode_map == ZYDIS_OPCODE_MAP_0F &&
				       decoded->opcode == MOV_TO_CONTROL_REGISTER &&
				       decoded->raw.modrm.reg == 3 ?
			       X86_SET_CR3 :
			       X86_PLAIN;
	/* Zydis counts these as branches, but they only go anywhere by way of an abort. */
	case ZYDIS_MNEMONIC_XBEGIN:
	case ZYDIS_MNEMONIC_XEND: return X86_PLAIN;
	default:
		return decoded->meta.category == ZYDIS_CATEGORY_COND_BR ? X86_CONDITIONAL :
									  X86_PLAIN;
	}
}

/* Instructions that are newer than Zydis 4.0. */
static const struct newer_instruction {
	const char *start, *name;
	uint8_t size;
	enum x86_flow flow;
} newer_instructions[] = {
	{ "\xf2\x0f\x01\xca", "erets", 4, X86_INTERRUPT_RETURN },
	{ "\xf3\x0f\x01\xca", "eretu", 4, X86_INTERRUPT_RETURN },
};

static const struct newer_instruction *find_newer(struct bytes code, unsigned int bits)
{
	/* A trace gives the target of JMPABS, as of an indirect jump. */
	static const struct newer_instruction jump = { "", "jmpabs", 11, X86_JUMP };

	if (bits == 64 && code.size >= jump.size && code.data[0] == PREFIX_REX2 &&
	    !(code.data[1] & REX2_MAP_0F) && code.data[2] == OPCODE_JMPABS)
		return &jump;
	for (size_t i = 0; bits == 64 && i < ARRAY_SIZE(newer_instructions); i++)
		if (bytes_start_with(code, newer_instructions[i].start))
			return &newer_instructions[i];
	return NULL;
}

/*
 * APX's REX2 prefix only names more registers. With REX in its place, and 0F or an idle prefix to
 * fill the gap, an instruction has the same length and does the same to control flow.
 */
static struct bytes replace_rex2(struct bytes code, uint8_t copy[X86_INSTRUCTION_SIZE_MAX])
{
	size_t size = min(code.size, X86_INSTRUCTION_SIZE_MAX), at = 0;

	while (at < size && code.data[at] && strchr(LEGACY_PREFIXES, code.data[at]))
		at++;
	if (at + 2 > size || code.data[at] != PREFIX_REX2)
		return code;

	uint8_t rex = 0x40 | (code.data[at + 1] & 0xf);
	bool is_0f = code.data[at + 1] & REX2_MAP_0F;

	memcpy(copy, code.data, size);
	copy[at] = is_0f ? rex : PREFIX_DS;
	copy[at + 1] = is_0f ? 0x0f : rex;
	return bytes_of(copy, size);
}

bool disasm_decode(struct bytes code, unsigned int bits, uint64_t address,
		   struct x86_instruction *instruction)
{
	ZydisDecoder decoder = decoder_for(bits);
	ZydisDecodedInstruction decoded;
	const struct newer_instruction *newer = find_newer(code, bits);
	uint8_t copy[X86_INSTRUCTION_SIZE_MAX];

	if (newer) {
		*instruction = (struct x86_instruction){ newer->size, newer->flow };
		return true;
	}
	if (bits == 64)
		code = replace_rex2(code, copy);
	if (!code.size || ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data,
								    code.size, &decoded)))
		return false;
	*instruction = (struct x86_instruction){ decoded.length, flow_of(&decoded) };
	if (instruction->flow != X86_PLAIN && decoded.raw.imm[0].is_relative) {
		instruction->is_direct = true;
		instruction->target = (address + decoded.length + decoded.raw.imm[0].value.u) &
				      (bits == 64 ? UINT64_MAX : UINT32_MAX);
	}
	return true;
}

bool disasm_put_text(struct bytes code, unsigned int bits, uint64_t address, struct buffer *out)
{
	ZydisDecoder decoder = decoder_for(bits);
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisFormatter formatter;
	const struct newer_instruction *newer = find_newer(code, bits);
	char text[256];

	if (newer) {
		buffer_put_string(out, newer->name);
		if (newer->flow == X86_JUMP)
			buffer_printf(out, " $0x%" PRIx64, load_le64(code.data + 3));
		return true;
	}
	if (!code.size ||
	    ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &decoded, operands)))
		return false;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	formatter.hex_uppercase = ZYAN_FALSE;
	formatter.addr_padding_absolute = formatter.disp_padding = formatter.imm_padding =
		ZYDIS_PADDING_DISABLED;
	if (ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
							decoded.operand_count_visible, text,
							sizeof(text), address, NULL)))
		return false;
	buffer_put_string(out, text);
	return true;
}
