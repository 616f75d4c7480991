/* Samples summed by stack, so that each distinct one is walked once, and the sums made of them. */
#pragma once

#include "lib/model/model.h"
#include "lib/profile/weight.h"

struct tally_entry {
	struct tally_key {
		uint32_t event; /* a number of tally.events, from 1 */
		uint32_t context; /* the caller's */
		stack_id stack;
		frame_id ip; /* where self weight goes; as a rule the stack's leaf */
	} key;
	uint64_t weight, samples;
};

/* Events of one name count as one. */
struct tally_event {
	const struct event *first;
	uint64_t weight, samples, cut_samples;
};

/* Zeroed, it is empty. */
struct tally {
	TABLE(struct tally_entry) entries; /* use and empty them before a reset */
	struct strings event_names;
	VECTOR(struct tally_event) events; /* by number - 1 */
	MEMO(uint32_t) event_numbers;
};

void tally_deinit(struct tally *tally);

/* Fills in key.event itself. */
void tally_add(struct tally *tally, const struct record *record, struct tally_key key,
	       uint64_t weight);

/* A row's self weight, and its total: that of the stacks in which it is, once or more. */
struct sums {
	uint64_t self, total, samples;
	uint64_t last_walk;
};

/* `walk` is a number above 0 that is new for each entry. */
static inline void sums_add(struct sums *sums, const struct tally_entry *entry, uint64_t walk,
			    bool is_self)
{
	if (is_self) {
		weight_add(&sums->self, entry->weight);
		sums->samples += entry->samples;
	}
	if (sums->last_walk != walk)
		weight_add(&sums->total, entry->weight);
	sums->last_walk = walk;
}
