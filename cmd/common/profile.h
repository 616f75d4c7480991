/* How commands that sum up by name read their inputs: recordings of one event, or folded text. */
#pragma once

#include "cmd/common/stage.h"
#include "lib/profile/calltree.h"
#include "lib/profile/choice.h"

enum { WEIGHT_PERIOD, WEIGHT_SAMPLES };

/* What one input added to the tree. Of folded text, nothing is known. */
struct profile_input {
	bool is_text;
	const struct event *event; /* of its samples; NULL if it had none */
	uint64_t samples, cut_samples;
	double squares; /* the sum of each sample's weight squared */
};

struct profile {
	struct event_choice choice;
	struct option_choice weight;
	struct calltree tree;
	struct profile_input input; /* the last that was read */
	const struct event *event; /* of all samples so far, or NULL */
	struct stage *stage;
};

/* The choices of --weight. */
extern const char *const profile_weights[];

/* The rows of an option table for --event and --weight. */
#define PROFILE_OPTIONS(event_name, weight_choice)                                 \
	{ "event", 0, "NAME", option_string, event_name, "show only this event" }, \
	{                                                                          \
		"weight", 0, "WHAT", option_choose, weight_choice,                 \
			"add up period (the default) or samples"                   \
	}

void profile_deinit(struct profile *profile);

/* Empties the tree, and lets the next input choose its event afresh. */
void profile_clear(struct profile *profile);

/* Adds the stage's next input to the tree. False if there was none, or the stage has failed. */
bool profile_read_input(struct profile *profile, struct stage *stage);

/* Adds all inputs that are left, and returns whether the profile is whole. */
bool profile_read_rest(struct profile *profile, struct stage *stage);

enum weight_unit profile_unit(const struct profile *profile);
