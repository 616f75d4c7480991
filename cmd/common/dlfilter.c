/* What the commands that take --dlfilter do alike. */
#include "cmd/common/dlfilter.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/dlfilter/library.h"

struct error *dlfilter_option_name(const char *argument, void *target)
{
	if (*(const char **)target)
		return error_new("one plugin at a time; join commands by a pipe to run several");
	return option_string(argument, target);
}

void dlfilter_check_options(const struct dlfilter *dlfilter)
{
	if (dlfilter->list) {
		struct buffer text = {};

		plugin_libraries_list(dlfilter->verbose, &text);
		command_print_and_exit(&text);
	}
	if (!dlfilter->name && (dlfilter->arguments.count || dlfilter->output_path))
		die(error_new("--%s needs --dlfilter",
			      dlfilter->output_path ? "dlfilter-output" : "dlarg"));
}

/* The stream is never closed, since C++ plugins still flush it when the process exits. */
static ssize_t append_text(void *cookie, const char *data, size_t size)
{
	const struct dlfilter *dlfilter = cookie;

	if (!dlfilter->text)
		return write(STDOUT_FILENO, data, size);
	buffer_put(dlfilter->text, data, size);
	return (ssize_t)size;
}

/* A plugin may write to descriptor 1 itself, so the stage's output moves out of its way. */
static struct error *redirect(struct dlfilter *dlfilter, struct stage *stage)
{
	struct sink *sink = &stage->output.sink;
	int destination = STDERR_FILENO;

	if (dlfilter->output_path) {
		TRY(stage_open_beside(stage, &dlfilter->output, dlfilter->output_path,
				      WRITES_TEXT));
		destination = dlfilter->output.sink.fd;
	} else if (!stage->writer) {
		dlfilter->text = stage_text(stage);
		stdout = fopencookie(dlfilter, "w",
				     (cookie_io_functions_t){ .write = append_text });
		if (!stdout)
			memory_exhausted();
		destination = sink->fd;
	}
	if (sink->fd == STDOUT_FILENO)
		sink->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (sink->fd < 0 || dup2(destination, STDOUT_FILENO) < 0)
		return error_errno("cannot redirect the plugin's output");
	return NULL;
}

void dlfilter_start(struct dlfilter *dlfilter, struct stage *stage)
{
	if (!dlfilter->name)
		return;

	struct error *error = redirect(dlfilter, stage);

	if (error)
		die(error);
	atexit(output_abandon_all); /* in case the plugin calls exit() */
	stage_check(stage, plugin_start(dlfilter->name, dlfilter->arguments.items,
					dlfilter->arguments.count, &stage->model,
					&stage->line.search, &dlfilter->plugin));
	fflush(stdout);
}

void dlfilter_stop(struct dlfilter *dlfilter, struct stage *stage)
{
	if (!dlfilter->name)
		return;
	if (dlfilter->plugin)
		stage_check(stage, plugin_stop(TAKE(dlfilter->plugin)));
	if (fflush(stdout) || ferror(stdout))
		stage_check(stage, error_errno("cannot write the plugin's output"));
	dlfilter->text = NULL;
	if (dlfilter->output_path)
		stage_check(stage, output_close(&dlfilter->output, stage_is_whole(stage)));
	vector_deinit(&dlfilter->arguments);
}
