/* A thread's registers and stack, from a sample. */
#include "lib/unwind/state.h"

static bool sampled_register(const struct record *record, unsigned int bit, uint64_t *value)
{
	uint64_t mask = record->event->attr.user_regs;
	size_t at = 8 * (size_t)__builtin_popcountll(mask & (BIT(bit) - 1));

	if (!(mask & BIT(bit)) || at + 8 > record->sample.user_regs.size)
		return false;
	*value = load_le64(record->sample.user_regs.data + at);
	return true;
}

bool unwind_state_init(struct unwind_state *state, const struct record *record)
{
	const struct arch *arch = machine_arch_for_abi(record->machine, record->sample.user_abi);

	if (!arch || !sampled_register(record, arch->perf_ip, &state->pc))
		return false;
	state->arch = arch;
	state->big_endian = record->machine->big_endian;
	state->pc_is_return = false;
	state->registers.known = 0;
	for (unsigned int i = 0; i < arch->register_count; i++)
		if (arch->registers[i].name &&
		    sampled_register(record, arch->registers[i].perf, &state->registers.values[i]))
			state->registers.known |= BIT(i);
	if (!unwind_knows(state, arch->sp))
		return false;
	state->dump = record->sample.dump;
	state->dump_start = state->registers.values[arch->sp];
	return true;
}
