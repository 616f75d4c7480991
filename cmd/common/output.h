/* Where a command writes: standard output, or a file that appears only if all went well. */
#pragma once

#include <sys/types.h>

#include "cmd/common/options.h"
#include "lib/base/sink.h"

struct output {
	struct sink sink;
	const char *name; /* for messages */
	char *path, *temporary; /* NULL when writing in place */
	struct output *next_unfinished;
};

/*
 * NULL and "-" are standard output. A device or FIFO is written in place, and a symbolic link is
 * followed. A file gets no permission outside `allowed`. The output must not move until closed.
 */
MUST_CHECK struct error *output_open(struct output *output, const char *path, bool binary,
				     mode_t allowed);

/* Whoever may not read one of the inputs may not read the output. */
mode_t output_allowed_mode(const struct string_list *inputs);

/* Fails if the output is a file among the inputs, by whatever name. */
MUST_CHECK struct error *output_spare_inputs(const char *path, const struct string_list *inputs);

/* Writes what is buffered. With `commit`, and no error, the file takes its place; else it goes. */
MUST_CHECK struct error *output_close(struct output *output, bool commit);

/* Removes the temporary files of all open outputs. A signal handler may call it. */
void output_abandon_all(void);
