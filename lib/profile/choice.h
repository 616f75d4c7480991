/* Picks the one event that a profile shows, since events are never added together. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/model.h"

/*
 * Set the first two, and zero the rest. With no `wanted`, it takes the only event that has samples.
 * A short name will do where no event has it in full: see tracepipe-fields(7).
 */
struct event_choice {
	const char *wanted;
	const struct model *model;
	struct strings sampled; /* the names of the events that have samples */
	MEMO(uint8_t) verdicts; /* by event */
	string_id first_taken; /* in `sampled` */
	bool is_ambiguous; /* a short name took unlike events */
};

void event_choice_deinit(struct event_choice *choice);

/* Whether a sample of this event belongs in the profile. Events of one name count as one. */
bool event_choice_takes(struct event_choice *choice, const struct event *event);

/* After the last sample: fails if there was no choice to be had, and lists what there is. */
MUST_CHECK struct error *event_choice_check(const struct event_choice *choice);
