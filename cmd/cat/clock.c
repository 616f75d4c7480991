/* Chooses the one clock of a merge. */
#include "cmd/cat/clock.h"

void merge_clock_deinit(struct merge_clock *clock)
{
	free(clock->hostname);
	free(clock->first_hostname);
}

static uint64_t start_of(const struct machine *machine)
{
	return machine->wall_time - machine->clock_time;
}

static const char *hostname_of(const struct machine *machine)
{
	return machine->hostname ?: "";
}

void merge_clock_add(struct merge_clock *clock, const struct machine *machine, const char *input)
{
	if (!clock->first_hostname)
		clock->first_hostname = xstrdup(hostname_of(machine));
	clock->hosts_differ |= strcmp(clock->first_hostname, hostname_of(machine)) != 0;
	if (!machine->wall_time) {
		clock->untimed_input = clock->untimed_input ?: input;
	} else if (!clock->has_reference || (int64_t)(start_of(machine) - clock->start) < 0) {
		clock->has_reference = true;
		clock->start = start_of(machine);
		clock->clock_id = machine->clock_id;
		free(clock->hostname);
		clock->hostname = xstrdup(hostname_of(machine));
	}
}

void merge_clock_check(const struct merge_clock *clock, struct notices *notices)
{
	if (clock->untimed_input && clock->hosts_differ)
		notices_raise(notices, NOTICE_WARNING, clock->untimed_input,
			      "has no wall-clock time, so each host keeps its own clock and the "
			      "order between hosts means nothing; record with -k CLOCK_MONOTONIC");
}

uint64_t merge_clock_align(const struct merge_clock *clock, struct machine *machine)
{
	if (!clock->has_reference || clock->untimed_input || !machine->wall_time)
		return 0;

	int64_t shift = (int64_t)(start_of(machine) - clock->start);

	/* The two are one clock already. */
	if (!strcmp(hostname_of(machine), clock->hostname) &&
	    machine->clock_id == clock->clock_id && shift > -(int64_t)NSEC_PER_SEC &&
	    shift < (int64_t)NSEC_PER_SEC)
		return 0;
	machine->clock_time += (uint64_t)shift;
	return (uint64_t)shift;
}
