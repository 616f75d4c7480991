/* Samples summed by stack, so that each distinct one is walked once, and the sums made of them. */
#pragma once

#include "lib/model/model.h"
#include "lib/profile/weight.h"

struct tally_entry {
	struct tally_key {
		uint32_t event : 31; /* a number of tally.events, from 1 */
		uint32_t is_cut : 1;
		uint32_t context; /* the caller's */
		stack_id stack;
		frame_id ip; /* where self weight goes; as a rule the stack's leaf */
	} key;
	uint64_t weight, samples;
};

/* Events of one name count as one, and so do all if the tally has a `joint_name`. */
struct tally_event {
	const struct event *first;
	const char *name;
	uint64_t weight, samples, cut_samples;
};

/* Zeroed, it is empty. */
struct tally {
	const char *joint_name; /* stands for the events, once there are several */
	TABLE(struct tally_entry) entries; /* use and empty them before a reset */
	struct strings event_names;
	VECTOR(struct tally_event) events; /* by number - 1 */
	MEMO(uint32_t) event_numbers;
};

void tally_deinit(struct tally *tally);

/* Counts a sample towards its event, and gives an entry for it alone, with key.event filled in. */
struct tally_entry tally_count(struct tally *tally, const struct record *record,
			       struct tally_key key, uint64_t weight);

/* The same, but adds that to the entries. */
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
