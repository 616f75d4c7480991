/* What a command says on standard error. */
#include "cmd/common/message.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/common/output.h"
#include "lib/base/text.h"

#define BAR_WIDTH 30

static const char *command_name = "tracepipe";
static atomic_bool bar_is_shown;

void message_set_command(const char *name)
{
	command_name = name;
}

const char *message_command(void)
{
	return command_name;
}

void message_progress(double share)
{
	char bar[BAR_WIDTH + 1] = {};

	if (share >= 0) {
		memset(bar, '#', (size_t)(min(share, 1) * BAR_WIDTH));
		fprintf(stderr, "\r%s: [%-*s] %3.0f%%", command_name, BAR_WIDTH, bar, 100 * share);
	} else if (bar_is_shown) {
		fputs("\r\033[K", stderr);
	}
	bar_is_shown = share >= 0;
}

void message(const char *format, ...)
{
	AUTO_BUFFER struct buffer line = {};
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);
	va_end(arguments);

	/* One write, so that the stages of a pipeline do not mix their lines. */
	message_progress(-1);
	buffer_printf(&line, "%s: ", command_name);
	text_escape(&line, bytes_of_string(text), NULL);
	buffer_put_byte(&line, '\n');
	fwrite(line.data, 1, line.size, stderr);
}

enum exit_status message_error(struct error *error)
{
	enum exit_status status = error->kind == ERROR_FAILED ? EXIT_ERROR : EXIT_DAMAGED;

	message("%s%s", error->message,
		error->kind == ERROR_CUT ? " (trace-cat --salvage keeps what is whole)" : "");
	error_free(error);
	return status;
}

void die(struct error *error)
{
	output_abandon_all();
	_exit(message_error(error));
}

void memory_exhausted(void)
{
	output_abandon_all();
	fprintf(stderr, "%s: out of memory\n", command_name);
	_exit(EXIT_ERROR);
}
