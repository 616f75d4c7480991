/* Reads the instruction at an address. */
#include "cmd/print/instructions.h"

#include "lib/disasm/disasm.h"

void instructions_init(struct instructions *instructions, struct model *model,
		       const struct search_paths *paths)
{
	*instructions = (struct instructions){};
	binaries_init(&instructions->binaries, model, paths);
}

void instructions_deinit(struct instructions *instructions)
{
	binaries_deinit(&instructions->binaries);
	strings_deinit(&instructions->strings);
	memo_deinit(&instructions->by_frame);
}

static struct bytes compiled_code(struct instructions *instructions, const struct record *record,
				  const struct object *object, uint64_t address)
{
	struct jit_match match = jit_find(instructions->binaries.jit, object, record->thread,
					  record->time, address);

	return jit_code_instructions_from(match.code, address);
}

static struct known_instruction read_instruction(struct instructions *instructions,
						 const struct record *record, frame_id frame)
{
	const struct model *model = instructions->binaries.model;
	const struct object *object = model_frame_object(model, frame);
	uint64_t address = model_frame(model, frame)->address;
	uint64_t offset = model_frame_location(model, frame)->key.offset;

	if (!object)
		return (struct known_instruction){ .is_known = true };

	/* Other code may come to the same address. */
	bool is_compiled = object->identity.kind == OBJECT_JIT;
	struct known_instruction known = { .is_known = !is_compiled };
	const struct binary *binary = binaries_get(&instructions->binaries, object);
	const struct arch *arch = binary->arch ? binary->arch : record->machine->arch;
	struct bytes code = is_compiled ? compiled_code(instructions, record, object, address) :
					  binary_bytes(binary, offset);
	AUTO_BUFFER struct buffer text = {};
	struct x86_instruction instruction;

	if (!arch || (arch->elf_machine != EM_X86_64 && arch->elf_machine != EM_386) ||
	    !disasm_decode(code, 8U * arch->word_size, address, &instruction))
		return known;
	disasm_put_text(code, 8U * arch->word_size, address, &text);
	known.is_branch = instruction.flow >= X86_CONDITIONAL && instruction.flow <= X86_VM_ENTRY;
	known.bytes = strings_intern(&instructions->strings, bytes_of(code.data, instruction.size));
	known.text = strings_intern(&instructions->strings, buffer_view(&text));
	return known;
}

struct instruction instructions_at(struct instructions *instructions, const struct record *record,
				   frame_id frame)
{
	uint32_t epoch = instructions->binaries.model->epoch;
	struct known_instruction *known = memo_at(&instructions->by_frame, epoch, frame);

	if (epoch_has_changed(&instructions->epoch, epoch))
		strings_deinit(&instructions->strings);
	if (!known->is_known)
		*known = read_instruction(instructions, record, frame);
	return (struct instruction){ strings_get(&instructions->strings, known->bytes),
				     strings_get(&instructions->strings, known->text),
				     known->is_branch };
}
