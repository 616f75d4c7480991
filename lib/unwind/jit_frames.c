/* Steps from code that a runtime has compiled. */
#include "lib/unwind/jit_frames.h"

#include "lib/binary/fdes.h"
#include "lib/unwind/fallback.h"

/* A row, and what has to live as long as it does. */
struct jit_row {
	struct loose_eh_frame table;
	Dwarf_Frame *row;
};

void jit_frames_deinit(struct jit_frames *frames)
{
	memo_deinit(&frames->by_frame);
	vector_deinit(&frames->rules);
}

static struct jit_row jit_row_open(const struct jit_code *code, const struct unwind_state *state)
{
	struct jit_row found = {};

	if (code)
		found.table = loose_eh_frame_open(
			&(struct eh_frame){ code->eh_frame, jit_code_eh_frame_address(code),
					    .word_size = 8, .big_endian = code->big_endian },
			state->arch->elf_machine);
	if (dwarf_cfi_addrframe(found.table.cfi, state->pc - state->pc_is_return, &found.row))
		found.row = NULL;
	return found;
}

static void jit_row_close(struct jit_row *found)
{
	free(found->row);
	loose_eh_frame_close(&found->table);
}

static struct jit_match find_code(struct binaries *binaries, frame_id frame,
				  const struct unwind_state *state)
{
	return jit_find(binaries->jit, model_frame_object(binaries->model, frame), state->thread,
			state->time, state->pc - state->pc_is_return);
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

	if (epoch_has_changed(&frames->epoch, model->epoch))
		frames->rules.count = 0;
	if (!*number) {
		vector_push(&frames->rules, (struct jit_rule){});
		*number = (uint32_t)frames->rules.count;
	}

	struct jit_rule *known = &frames->rules.items[*number - 1];

	if (known->process != process || state->time < known->from || state->time >= known->until) {
		struct jit_match match = find_code(binaries, frame, state);

		*known = (struct jit_rule){ process, match.from, match.until,
					    rule_of(match.code, state) };
	}
	return &known->rule;
}

enum stack_end jit_frames_step_general(struct binaries *binaries, frame_id frame,
				       struct unwind_state *state)
{
	CLEANUP(jit_row_close)
	struct jit_row found = jit_row_open(find_code(binaries, frame, state).code, state);

	return found.row ? rule_step_general(found.row, state) : STACK_END_NO_CFI;
}
