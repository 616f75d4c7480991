/* Shares a command line out among the steps of a pipeline, by asking each for its options. */
#pragma once

#include "cmd/front/step.h"
#include "lib/base/strings.h"

/* Set each step's program, and zero the rest. */
struct pipeline {
	struct step steps[STEP_COUNT];
	struct string_list files;
	char **command; /* to record; or NULL */
	bool is_live; /* there is a command, or an option that says what to record */
	bool only_print;

	struct string_list search_options, general_options; /* for several steps */
	struct strings given; /* the long names of the options */
	struct strings words; /* keeps those that were made up */
};

void pipeline_deinit(struct pipeline *pipeline);

/* Gives each option to the last step if that has it, or else to the first one that has. */
MUST_CHECK struct error *pipeline_parse(struct pipeline *pipeline, char **words);

static inline bool pipeline_has_option(const struct pipeline *pipeline, const char *name)
{
	return strings_find(&pipeline->given, bytes_of_string(name));
}

/* Appends the options of all steps, as --list-options prints them. */
void pipeline_list_options(struct pipeline *pipeline, struct buffer *out);
