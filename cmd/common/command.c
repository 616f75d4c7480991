/* A command's description, and the options that all commands share. */
#include "cmd/common/command.h"

#include <unistd.h>

#include "cmd/common/message.h"
#include "lib/base/file.h"

#define VERSION "0.2"

/* The options that say where binaries are, and the variables that set them for a pipeline. */
static const struct {
	const char *name, *argument, *variable;
	size_t member;
} search_options[] = {
	{ "symfs", "DIR", "TRACEPIPE_SYMFS", offsetof(struct search_paths, symfs) },
	{ "debug-dir", "DIR", "TRACEPIPE_DEBUG_DIR", offsetof(struct search_paths, debug_dirs) },
	{ "buildid-dir", "DIR", "TRACEPIPE_BUILDID_DIR",
	  offsetof(struct search_paths, buildid_dir) },
	{ "kallsyms", "FILE", "TRACEPIPE_KALLSYMS", offsetof(struct search_paths, kallsyms) },
	{ "vmlinux", "FILE", "TRACEPIPE_VMLINUX", offsetof(struct search_paths, vmlinux) },
	{ "guestkallsyms", "FILE", "TRACEPIPE_GUESTKALLSYMS",
	  offsetof(struct search_paths, guestkallsyms) },
	{ "guestvmlinux", "FILE", "TRACEPIPE_GUESTVMLINUX",
	  offsetof(struct search_paths, guestvmlinux) },
	{ "guestmount", "DIR", "TRACEPIPE_GUESTMOUNT", offsetof(struct search_paths, guestmount) },
};

struct option_table {
	struct option_row *items;
	size_t count, capacity; /* as in a VECTOR */
};

const char *command_version(void)
{
	return VERSION;
}

bool command_is_search_option(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(search_options); i++)
		if (!strcmp(name, search_options[i].name))
			return true;
	return false;
}

_Noreturn void command_print_and_exit(const struct buffer *text)
{
	struct error *error = file_write_all(STDOUT_FILENO, buffer_view(text));

	if (error)
		die(error_wrap(error, "standard output"));
	_exit(EXIT_DONE);
}

static struct error *show_help(const char *argument, void *target)
{
	const struct command *command = target;
	struct buffer text = {};

	buffer_printf(&text, "usage: %s [OPTION...] %s\n%s\n\n", command->name,
		      command->operands ? command->operands : "[FILE...]", command->summary);
	if (command->options)
		options_describe(command->options, &text);
	buffer_printf(
		&text,
		"%s%s"
		"Shared options, in tracepipe(7): %s-o FILE, -q, --strict, --stats,\n"
		"  --symfs DIR, --debug-dir DIR, --buildid-dir DIR, --kallsyms F, --vmlinux F,\n"
		"  --guestkallsyms F, --guestvmlinux F, --guestmount DIR\n"
		"\nExample:\n  %s\n",
		command->notes ? command->notes : "", command->options ? "\n" : "",
		command->is_source ? "" : "-i FILE, ", command->example);
	command_print_and_exit(&text);
}

static struct error *show_version(const char *argument, void *target)
{
	struct buffer text = {};

	buffer_printf(&text, "%s (tracepipe) " VERSION "\n", message_command());
	command_print_and_exit(&text);
}

/* For shell completions: name, letter, argument and help of each option, between tabs. */
static struct error *list_options(const char *argument, void *target)
{
	const struct option_table *table = target;
	struct buffer text = {};

	for (const struct option_row *row = table->items; row->name; row++) {
		buffer_printf(&text, "%s\t%.1s\t", row->name, &row->letter);
		if (row->parse == option_choose) {
			const struct option_choice *choice = row->target;

			for (size_t i = 0; choice->names[i]; i++)
				buffer_printf(&text, "%s%s", i ? "|" : "", choice->names[i]);
		} else if (row->argument) {
			buffer_put_string(&text, row->argument);
		}
		buffer_printf(&text, "\t%s\n", row->help ? row->help : "");
	}
	command_print_and_exit(&text);
}

static void add_search_options(struct option_table *table, struct search_paths *paths)
{
	for (size_t i = 0; i < ARRAY_SIZE(search_options); i++) {
		const char **member = (const char **)((char *)paths + search_options[i].member);
		const char *value = getenv(search_options[i].variable);

		*member = value && *value ? value : NULL;
		vector_push(table, (struct option_row){ .name = search_options[i].name,
							.argument = search_options[i].argument,
							.parse = option_string,
							.target = member });
	}
	paths->debuginfod_urls = getenv("DEBUGINFOD_URLS");
	paths->home = getenv("HOME");
}

/* An option that names an output is `unrecorded`. */
static void add_other_inputs(struct command_line *line, const struct option_row *row)
{
	if (!row->argument || strcmp(row->argument, "FILE") != 0 || row->unrecorded ||
	    row->target == &line->operands)
		return;
	if (row->parse == option_string && *(const char **)row->target)
		vector_push(&line->other_inputs, *(const char **)row->target);
	if (row->parse == option_append)
		vector_for_each(path, (const struct string_list *)row->target)
			vector_push(&line->other_inputs, *path);
}

void command_parse(const struct command *command, int argc, char **argv, struct command_line *line)
{
	struct option_table table = {};
	const struct option_row shared[] = {
		{ "input", 'i', "FILE", option_append, &line->operands, "read FILE" },
		{ "output", 'o', "FILE", option_string, &line->output, "write FILE, on success",
		  true },
		{ "quiet", 'q', NULL, option_flag, &line->quiet, "print no warnings" },
		{ "strict", 0, NULL, option_flag, &line->strict, "exit 1 if anything is missing" },
		{ "stats", 0, NULL, option_flag, &line->stats, "print counts and time", true },
		{ "help", 'h', NULL, show_help, (void *)command, "print a summary" },
		{ "version", 0, NULL, show_version, NULL, "print the version" },
		{ "list-options", 0, NULL, list_options, &table,
		  "list the options, for completions" },
	};

	*line = (struct command_line){};
	message_set_command(command->name);
	for (const struct option_row *row = command->options; row && row->name; row++)
		vector_push(&table, *row);
	for (size_t i = command->is_source ? 1 : 0; i < ARRAY_SIZE(shared); i++)
		vector_push(&table, shared[i]);
	add_search_options(&table, &line->search);
	vector_push(&table, (struct option_row){});

	buffer_put(&line->history, command->name, strlen(command->name) + 1);

	struct error *error = options_parse(table.items, argc, argv, &line->operands,
					    command->is_source ? &line->trailing : NULL,
					    &line->history);

	vector_for_each(row, &table)
		add_other_inputs(line, row);
	vector_deinit(&table);
	if (error)
		die(error);
	if (!command->is_source && !line->operands.count)
		vector_push(&line->operands, "-");
}

void command_line_deinit(struct command_line *line)
{
	vector_deinit(&line->operands);
	vector_deinit(&line->other_inputs);
	buffer_deinit(&line->history);
}
