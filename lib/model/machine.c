/* A host or a guest. */
#include "lib/model/machine.h"

#include <linux/perf_event.h>

#include "lib/base/cursor.h"
#include "lib/model/clock.h"

#define SERIES_OPTION "--switch-output"
#define OUR_RECORDER "trace-record" /* whose files each stand alone */

void machine_destroy(struct machine *machine)
{
	vector_for_each(feature, &machine->features)
		bytes_free(feature->data);
	vector_deinit(&machine->features);
	space_deinit(&machine->kernel);
	labels_deinit(&machine->labels);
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
	if (feature->kind == FEATURE_COMMAND_LINE && feature->data.size)
		machine->is_series = memmem(feature->data.data, feature->data.size, SERIES_OPTION,
					    strlen(SERIES_OPTION)) &&
				     !memmem(feature->data.data, feature->data.size, OUR_RECORDER,
					     sizeof(OUR_RECORDER));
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

struct tick_clock machine_clock(const struct machine *machine)
{
	struct cursor cursor = cursor_over(machine->time_conv, 0, machine->big_endian);
	struct tick_clock clock;

	clock.shift = cursor_u64(&cursor);
	clock.multiplier = cursor_u64(&cursor);
	clock.zero = cursor_u64(&cursor);
	clock.cycles = cursor_u64(&cursor);
	clock.mask = cursor_u64(&cursor);
	cursor_skip(&cursor, 1);
	if (!cursor_u8(&cursor)) /* the counter has all 64 bits */
		clock.mask = 0;
	clock.is_known = clock.multiplier && clock.shift < 64;
	return clock.is_known ? clock : (struct tick_clock){};
}

bool machine_time_of_tsc(const struct machine *machine, uint64_t tsc, uint64_t *time)
{
	struct tick_clock clock = machine_clock(machine);

	if (clock.is_known)
		*time = clock_time(&clock, tsc);
	return clock.is_known;
}

const struct arch *machine_arch_for_abi(const struct machine *machine, uint64_t abi)
{
	const struct arch *arch = machine->arch;

	if (arch && arch->word_size == 8 && (abi & PERF_SAMPLE_REGS_ABI_32))
		return arch->compat;
	return arch;
}
