/* A host or a guest. */
#include "lib/model/machine.h"

#include <linux/perf_event.h>

#include "lib/base/cursor.h"

void machine_destroy(struct machine *machine)
{
	vector_for_each(feature, &machine->features)
		bytes_free(feature->data);
	vector_deinit(&machine->features);
	space_deinit(&machine->kernel);
	bytes_free(machine->time_conv);
	free(machine->hostname);
	free(machine->release);
	free(machine->arch_name);
	free(machine);
}

void machine_set_arch(struct machine *machine, struct bytes name)
{
	free(machine->arch_name);
	machine->arch_name = name.size ? bytes_to_string(name) : NULL;
	machine->arch = arch_by_name(machine->arch_name);
}

void machine_set_feature(struct machine *machine, const struct feature *feature)
{
	vector_for_each(old, &machine->features) {
		if (old->kind != feature->kind)
			continue;
		if (!bytes_equal(old->data, feature->data)) {
			bytes_free(old->data);
			old->data = bytes_clone(feature->data);
		}
		return;
	}
	vector_push(&machine->features,
		    (struct feature){ feature->kind, bytes_clone(feature->data) });
}

const struct feature *machine_feature(const struct machine *machine, uint64_t kind)
{
	vector_for_each(feature, &machine->features)
		if (feature->kind == kind)
			return feature;
	return NULL;
}

bool machine_time_of_tsc(const struct machine *machine, uint64_t tsc, uint64_t *time)
{
	struct cursor cursor = cursor_over(machine->time_conv, 0, machine->big_endian);
	uint64_t shift = cursor_u64(&cursor), factor = cursor_u64(&cursor);
	uint64_t zero = cursor_u64(&cursor), cycles = cursor_u64(&cursor);
	uint64_t mask = cursor_u64(&cursor);

	cursor_skip(&cursor, 1);
	if (cursor_u8(&cursor)) /* the counter is narrower than 64 bits */
		tsc = cycles + ((tsc - cycles) & mask);
	if (!factor || shift >= 64)
		return false;
	*time = zero + (tsc >> shift) * factor + ((tsc & (BIT(shift) - 1)) * factor >> shift);
	return true;
}

const struct arch *machine_arch_for_abi(const struct machine *machine, uint64_t abi)
{
	const struct arch *arch = machine->arch;

	if (arch && arch->word_size == 8 && (abi & PERF_SAMPLE_REGS_ABI_32))
		return arch->compat;
	return arch;
}
