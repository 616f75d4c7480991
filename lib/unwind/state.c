/* A thread's registers and stack, from a sample. */
#include "lib/unwind/state.h"

#define PERF_REGISTERS 64

/* No mapping reaches into the bits that a signature takes, and the kernel has these few sizes. */
static uint64_t address_mask(const struct space *space)
{
	static const uint8_t sizes[] = { 36, 39, 42, 47, 48 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (!space_next(space, BIT(sizes[i])))
			return BIT(sizes[i]) - 1;
	return BIT(52) - 1;
}

/* Spreads the sample's registers out by their bit, and says which there are. */
static uint64_t unpack(const struct record *record, uint64_t values[PERF_REGISTERS])
{
	struct bytes words = record->sample.user_regs;
	uint64_t left = record->event->attr.user_regs;

	for (size_t at = 0; left && at + 8 <= words.size; at += 8, left &= left - 1)
		values[__builtin_ctzll(left)] = load_le64(words.data + at);
	return record->event->attr.user_regs & ~left;
}

bool unwind_state_init(struct unwind_state *state, const struct record *record,
		       const struct space *space)
{
	const struct sample *sample = &record->sample;
	const struct arch *arch = machine_arch_for_abi(record->machine, sample->user_abi);
	uint64_t values[PERF_REGISTERS], sampled = unpack(record, values), known = 0;

	if (!arch || !(sampled & BIT(arch->perf_ip)))
		return false;

	uint64_t word_mask = arch->word_size == 4 ? UINT32_MAX : UINT64_MAX;

	for (unsigned int i = 0; i < arch->register_count; i++) {
		if (sampled & BIT(arch->registers[i].perf)) {
			state->registers.values[i] = values[arch->registers[i].perf] & word_mask;
			known |= BIT(i);
		}
	}
	if (!(known & BIT(arch->sp)))
		return false;
	state->arch = arch;
	state->thread = record->thread;
	state->space = space;
	state->time = record->time;
	state->code_mask = (arch->frames->signs_returns ? address_mask(space) : word_mask) &
			   ~(uint64_t)arch->frames->code_tag;
	state->big_endian = record->machine->big_endian;
	state->dump_is_full = sample->dump.size == sample->dump_size;
	state->dump_start = unwind_sp(state);
	state->dump = sample->dump;
	state->registers.known = known;
	state->pc = values[arch->perf_ip] & word_mask;
	state->pc_is_return = state->came_without_call = state->sp_is_least = false;
	state->origin = FRAME_REGISTERS;
	return true;
}

bool unwind_returns_to_code(const struct unwind_state *state, uint64_t word)
{
	const struct mapping *mapping = space_find(state->space, (word & state->code_mask) - 1);

	return mapping && mapping->executable;
}
