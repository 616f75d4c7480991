/* How commands that sum up by name read their inputs: recordings of one event, or folded text. */
#pragma once

#include "cmd/common/stage.h"
#include "lib/profile/calltree.h"
#include "lib/profile/choice.h"
#include "lib/profile/weigher.h"

/* What one input added to the tree. Folded text sets only `is_text`. */
struct profile_input {
	bool is_text;
	const struct event *event; /* of its samples; NULL if it had none */
	uint64_t samples, cut_samples;
	double squares; /* the sum of each sample's weight squared */
};

struct profile {
	struct event_choice choice;
	struct weigher weight;
	struct calltree tree;
	struct profile_input input; /* the last that was read */
	const struct event *event; /* of all samples so far, or NULL */

	/* If set, it is told of each sample that is added to the tree. */
	void (*on_sample)(const struct record *record, node_id node, uint64_t weight);
};

/* The rows of an option table for --event and --weight. */
#define PROFILE_OPTIONS(event_name, weigher)                                       \
	{ "event", 0, "NAME", option_string, event_name, "show only this event" }, \
	{                                                                          \
		"weight", 0, "period|samples|FIELD", weigher_parse, weigher,       \
			"add up period (the default), samples, or any number"      \
	}

void profile_deinit(struct profile *profile);

/* Empties the tree, and lets the next input choose its event afresh. */
void profile_clear(struct profile *profile);

/* Adds the stage's next input to the tree. False if there was none, or the stage has failed. */
bool profile_read_input(struct profile *profile, struct stage *stage);

/* Adds all inputs that are left, and returns whether the profile is whole. */
bool profile_read_rest(struct profile *profile, struct stage *stage);

enum weight_unit profile_unit(struct profile *profile);
