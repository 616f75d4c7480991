/* One command of the pipeline that tracepipe starts. */
#pragma once

#include <sys/types.h>

#include "cmd/common/options.h"

/* In the order of the pipeline. */
enum step_role {
	STEP_RECORD,
	STEP_DECODE,
	STEP_UNWIND,
	STEP_NAME,
	STEP_SPAN,
	STEP_FILTER,
	STEP_LAST,
	STEP_COUNT
};

struct step {
	const char *program;
	struct string_list arguments;
	bool is_used;
	mode_t umask; /* added to ours */

	struct buffer option_list; /* what --list-options printed, once it is needed */
	pid_t pid;
};

void step_deinit(struct step *step);

static inline void step_add(struct step *step, const char *argument)
{
	vector_push(&step->arguments, argument);
}

/*
 * Starts it on these descriptors, with no signal blocked. It is taken from the folder that this
 * program is in, so that all commands of a pipeline are of one release.
 */
MUST_CHECK struct error *step_start(struct step *step, int input, int output, int errors);

/* Runs a command to its end and says whether it succeeded. `output` gets all that it prints. */
bool step_ask(const char *program, const char *const *arguments, struct buffer *output);

/* Appends its command line, quoted for the shell. */
void step_describe(const struct step *step, struct buffer *out);
