/* tracepipe: starts the filters that lead from a recording, or a running program, to an answer. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/common/command.h"
#include "cmd/common/message.h"
#include "cmd/common/output.h"
#include "cmd/front/plan.h"
#include "cmd/front/run.h"

static const struct goal {
	const char *name, *program, *help;
	const char *arguments[4]; /* for the last step, before the user's */
	const char *output; /* the file that is written unless -o is given */
	const char *output_on_terminal; /* the same, where standard output is a terminal */
	bool is_paged, has_width, must_record, must_flow;
} goals[] = {
	{ "report",
	  "trace-report",
	  "a table of the hottest functions",
	  { "--hide-scheduler" },
	  .is_paged = true,
	  .has_width = true },
	{ "flame", "trace-flame", "a flame graph, as SVG", .output_on_terminal = "flame.svg" },
	{ "fold", "trace-fold", "folded stacks" },
	{ "print", "trace-print", "each sample, as text, JSON or CSV", .is_paged = true },
	{ "export", "trace-export", "a file for a viewer, a compiler or a database" },
	{ "record",
	  "trace-cat",
	  "a named, compressed stream to keep: " DEFAULT_STREAM,
	  { "-z" },
	  DEFAULT_STREAM,
	  .must_record = true },
	{ "top",
	  "trace-report",
	  "the hottest functions of a running program, each second",
	  { "--interval", "1s", "--hide-scheduler" },
	  .must_record = true,
	  .must_flow = true },
};

static _Noreturn void show_help(void)
{
	struct buffer text = {};

	buffer_put_string(
		&text,
		"usage: tracepipe GOAL [OPTION...] [FILE... | -p PID | -- COMMAND]\n"
		"Read a recording (perf.data by default) or make one, and get an answer.\n\n");
	for (size_t i = 0; i < ARRAY_SIZE(goals); i++)
		buffer_printf(&text, "  %-8s%s\n", goals[i].name, goals[i].help);
	buffer_put_string(
		&text,
		"\n  -n, --dry-run   print the pipeline of filters, and run nothing\n\n"
		"Other options go to the filter that has them. 'tracepipe GOAL --help' lists the "
		"last one's;\n"
		"those of trace-record and trace-filter work too. tracepipe(1) has the details.\n"
		"\nExample:\n  tracepipe flame -o flame.svg -- ./server\n");
	command_print_and_exit(&text);
}

static const struct goal *find_goal(const char *name)
{
	struct buffer text = {};

	if (!name)
		die(error_new("say what you want, as in 'tracepipe report'; see --help"));
	if (!strcmp(name, "--help") || !strcmp(name, "-h"))
		show_help();
	if (!strcmp(name, "--version")) {
		buffer_printf(&text, "tracepipe (tracepipe) %s\n", command_version());
		command_print_and_exit(&text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(goals); i++) {
		if (!strcmp(name, goals[i].name)) {
			buffer_deinit(&text);
			return &goals[i];
		}
		buffer_printf(&text, "%s%s", i ? ", " : "", goals[i].name);
	}
	die(error_new("'%s' is not one of: %s", name, buffer_string(&text)));
}

/* The last step answers --help and --version, unless the recorder has more to tell. */
static void answer_questions(struct pipeline *pipeline, const struct goal *goal, const char *word)
{
	struct buffer text = {};

	if (!strcmp(word, "--list-options"))
		pipeline_list_options(pipeline, &text);
	else if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "--version"))
		step_ask(goal->output ? "trace-record" : goal->program,
			 (const char *[]){ word, NULL }, &text);
	else
		return;
	command_print_and_exit(&text);
}

static void put_first(struct step *step, const char *const *words)
{
	struct string_list later = step->arguments;

	step->arguments = (struct string_list){};
	for (; *words; words++)
		step_add(step, *words);
	vector_for_each(word, &later)
		step_add(step, *word);
	vector_deinit(&later);
}

/* Adds the goal's own options. Returns the output file if the goal chose it, and else NULL. */
static const char *pursue(struct pipeline *pipeline, const struct goal *goal)
{
	const char *output = goal->output		   ?:
				     isatty(STDOUT_FILENO) ? goal->output_on_terminal :
							     NULL;

	if (goal->must_record && !pipeline->is_live)
		die(error_new("nothing to record: give -p PID or -- COMMAND"));
	if (pipeline_has_option(pipeline, "output"))
		output = NULL;
	if (output)
		put_first(&pipeline->steps[STEP_LAST], (const char *[]){ "-o", output, NULL });
	put_first(&pipeline->steps[STEP_LAST], goal->arguments);
	if (goal->must_flow)
		put_first(&pipeline->steps[STEP_NAME], (const char *[]){ "--jit-wait", "0", NULL });
	return output;
}

static void describe(const struct pipeline *pipeline)
{
	struct buffer text = {};

	for (enum step_role role = 0; role < STEP_COUNT; role++) {
		if (!pipeline->steps[role].is_used)
			continue;
		step_describe(&pipeline->steps[role], &text);
		buffer_put_string(&text, role == STEP_LAST ? "\n" : " | ");
	}
	command_print_and_exit(&text);
}

/* The pager hides the terminal from the last step, and a pipe hides the input's permissions. */
static void prepare_for_last_step(struct pipeline *pipeline, const struct goal *goal, bool pages)
{
	struct winsize window;
	static char columns[16];

	if (pages && goal->has_width && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) &&
	    window.ws_col) {
		snprintf(columns, sizeof(columns), "%u", window.ws_col);
		put_first(&pipeline->steps[STEP_LAST],
			  (const char *[]){ "--width", columns, NULL });
	}
	pipeline->steps[STEP_LAST].umask =
		0777 & ~(goal->output ? 0700 : output_allowed_mode(&pipeline->files));
}

int main(int argc, char **argv)
{
	const struct goal *goal = find_goal(argv[1]);
	struct pipeline pipeline = { .steps = { [STEP_RECORD] = { "trace-record" },
						[STEP_DECODE] = { "trace-decode-aux" },
						[STEP_UNWIND] = { "trace-unwind" },
						[STEP_NAME] = { "trace-symbolize" },
						[STEP_SPAN] = { "trace-span" },
						[STEP_FILTER] = { "trace-filter" },
						[STEP_LAST] = { goal->program } } };

	for (char **word = argv + 2; *word && strcmp(*word, "--") != 0; word++)
		answer_questions(&pipeline, goal, *word);

	struct error *error = pipeline_parse(&pipeline, argv + 2);

	if (error)
		die(error);

	const char *output = pursue(&pipeline, goal);

	error = pipeline_plan(&pipeline);
	if (error)
		die(error);
	if (pipeline.only_print)
		describe(&pipeline);

	bool pages = goal->is_paged && isatty(STDOUT_FILENO) &&
		     !pipeline_has_option(&pipeline, "output");

	prepare_for_last_step(&pipeline, goal, pages);

	int status = pipeline_run(&pipeline, pages);

	if (output && !status && isatty(STDERR_FILENO) && !pipeline_has_option(&pipeline, "quiet"))
		message("wrote %s", output);
	pipeline_deinit(&pipeline);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
