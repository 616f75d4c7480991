/* A command's description, and the options that all commands share. */
#pragma once

#include "cmd/common/options.h"
#include "lib/binary/find/search.h"

enum command_output {
	WRITES_TEXT,
	WRITES_BINARY,
	WRITES_STREAM,
	WRITES_PERF_DATA,
};

struct command {
	const char *name;
	const char *operands; /* for --help; NULL means "[FILE...]" */
	const char *summary;
	const struct option_row *options; /* may be NULL */
	const char *notes; /* more lines for --help; may be NULL */
	const char *example;
	enum command_output output;
	bool is_source; /* it reads no recording, and a command to run may follow -- */
};

struct command_line {
	struct string_list operands; /* the inputs, unless the command is a source */
	struct string_list other_inputs; /* the files that options name, such as --kallsyms */
	char **trailing; /* a source's command to run, or NULL */
	const char *output;
	bool quiet, strict, stats;
	struct search_paths search;
	struct buffer history; /* the body of this stage's RECORD_COMMAND */
};

/* Exits after --help, --version, or a mistake. */
void command_parse(const struct command *command, int argc, char **argv, struct command_line *line);
void command_line_deinit(struct command_line *line);

const char *command_version(void);

/* Whether a long option is one of those that say where binaries are. */
bool command_is_search_option(const char *name);

/* For --help and the like. */
_Noreturn void command_print_and_exit(const struct buffer *text);
