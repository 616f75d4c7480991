/* Chooses the one clock of a merge, and says how far each machine is from it. */
#pragma once

#include "lib/model/model.h"

/* Zeroed, it has seen no machine, and moves no time. */
struct merge_clock {
	/* The clock that started first, so that no time becomes negative. */
	bool has_reference;
	uint64_t start; /* when it was 0, by the wall clock */
	uint32_t clock_id;
	char *hostname;

	char *first_hostname;
	bool hosts_differ;
	const char *untimed_input; /* the first that has no wall-clock time; then times stay */
};

void merge_clock_deinit(struct merge_clock *clock);

/* Takes the first machine of each input. The name must outlive the clock. */
void merge_clock_add(struct merge_clock *clock, const struct machine *machine, const char *input);

/* After the last: warns if the order between hosts will mean nothing. */
void merge_clock_check(const struct merge_clock *clock, struct notices *notices);

/* Moves a machine onto the clock, and returns what must be added to the times of its records. */
uint64_t merge_clock_align(const struct merge_clock *clock, struct machine *machine);
