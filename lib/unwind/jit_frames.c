/* Steps from code that a runtime has compiled. */
#include "lib/unwind/jit_frames.h"

#include "lib/unwind/fallback.h"

#define SECTION_NAMES "\0.eh_frame"

/* libdw reads call-frame information only from an ELF file. */
struct wrapper {
	Elf64_Ehdr header;
	Elf64_Shdr sections[3];
	char names[sizeof(SECTION_NAMES)];
	uint64_t eh_frame[];
};

/* A row, and what has to live as long as it does. */
struct jit_row {
	struct elf_file *file;
	Dwarf_CFI *cfi;
	Dwarf_Frame *row;
};

void jit_frames_deinit(struct jit_frames *frames)
{
	jit_destroy(frames->jit);
	memo_deinit(&frames->by_frame);
	vector_deinit(&frames->rules);
}

static struct elf_file *wrap(const struct jit_code *code, const struct arch *arch)
{
	size_t size = sizeof(struct wrapper) + code->eh_frame.size;
	struct wrapper *wrapper = xmalloc(size);

	*wrapper = (struct wrapper){
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					 code->big_endian ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
			    .e_type = ET_DYN,
			    .e_machine = arch->elf_machine,
			    .e_shoff = offsetof(struct wrapper, sections),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = ARRAY_SIZE(wrapper->sections),
			    .e_shstrndx = 1 },
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(struct wrapper, names),
				 .sh_size = sizeof(wrapper->names) },
		.sections[2] = { .sh_name = 1,
				 .sh_type = SHT_PROGBITS,
				 .sh_addr = jit_code_eh_frame_address(code),
				 .sh_offset = offsetof(struct wrapper, eh_frame),
				 .sh_size = code->eh_frame.size },
		.names = SECTION_NAMES,
	};
	memcpy(wrapper->eh_frame, code->eh_frame.data, code->eh_frame.size);
	return elf_file_adopt("jitdump", wrapper, size);
}

static struct jit_row jit_row_open(const struct jit_code *code, const struct unwind_state *state)
{
	struct jit_row found = {};

	if (code && code->eh_frame.size && code->big_endian == (BYTE_ORDER == BIG_ENDIAN))
		found.file = wrap(code, state->arch);
	if (found.file)
		found.cfi = dwarf_getcfi_elf(found.file->elf);
	if (dwarf_cfi_addrframe(found.cfi, state->pc - state->pc_is_return, &found.row))
		found.row = NULL;
	return found;
}

static void jit_row_close(struct jit_row *found)
{
	free(found->row);
	dwarf_cfi_end(found->cfi);
	elf_file_close(found->file);
}

static struct jit_match find_code(struct jit_frames *frames, const struct model *model,
				  frame_id frame, const struct unwind_state *state)
{
	return jit_find(frames->jit, model_frame_object(model, frame), state->thread, state->time,
			state->pc - state->pc_is_return);
}

static struct rule rule_of(const struct jit_code *code, const struct unwind_state *state)
{
	CLEANUP(jit_row_close) struct jit_row found = jit_row_open(code, state);
	struct bare_code bare = { .is_return = state->pc_is_return };

	if (found.row)
		return rule_reduce(found.row, state->arch);
	if (code && code->instructions.size) {
		uint64_t offset = state->pc - state->pc_is_return - code->start;

		bare.bytes = bytes_of(code->instructions.data + offset,
				      code->instructions.size - offset);
	}
	return fallback_rule(state->arch, &bare);
}

const struct rule *jit_frames_rule(struct jit_frames *frames, struct binaries *binaries,
				   frame_id frame, const struct unwind_state *state)
{
	struct model *model = binaries->model;
	uint32_t *number = memo_at(&frames->by_frame, model->epoch, frame);
	uint64_t process = state->thread->leader->serial;

	if (!frames->jit)
		frames->jit = jit_create(model, binaries->paths);
	if (frames->epoch != model->epoch)
		frames->rules.count = 0;
	frames->epoch = model->epoch;
	if (!*number) {
		vector_push(&frames->rules, (struct jit_rule){});
		*number = (uint32_t)frames->rules.count;
	}

	struct jit_rule *known = &frames->rules.items[*number - 1];

	if (known->process != process || state->time < known->from || state->time >= known->until) {
		struct jit_match match = find_code(frames, model, frame, state);

		*known = (struct jit_rule){ process, match.from, match.until,
					    rule_of(match.code, state) };
	}
	return &known->rule;
}

enum stack_end jit_frames_step_general(struct jit_frames *frames, const struct model *model,
				       frame_id frame, struct unwind_state *state)
{
	CLEANUP(jit_row_close)
	struct jit_row found = jit_row_open(find_code(frames, model, frame, state).code, state);

	return found.row ? rule_step_general(found.row, state) : STACK_END_NO_CFI;
}
