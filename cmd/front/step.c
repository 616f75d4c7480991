/* One command of the pipeline that tracepipe starts. */
#include "cmd/front/step.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/common/message.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

void step_deinit(struct step *step)
{
	vector_deinit(&step->arguments);
	buffer_deinit(&step->option_list);
}

static _Noreturn void become(const struct step *step)
{
	char *self = realpath("/proc/self/exe", NULL);
	const char *path = step->program[0] == '/' || !self ?
				   step->program :
				   xasprintf("%s/%s", dirname(self), step->program);
	struct string_list words = {};
	sigset_t none;

	vector_push(&words, step->program);
	vector_for_each(argument, &step->arguments)
		vector_push(&words, *argument);
	vector_push(&words, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	umask(umask(0) | step->umask);
	/* Even SIGKILL then leaves no recorder behind. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	execvp(path, (char *const *)words.items);
	die(error_errno("cannot run %s", path));
}

struct error *step_start(struct step *step, int input, int output, int errors)
{
	step->pid = fork();
	if (step->pid)
		return step->pid < 0 ? error_errno("cannot start %s", step->program) : NULL;
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);
	become(step);
}

bool step_ask(const char *program, const char *const *arguments, struct buffer *output)
{
	struct step step = { .program = program };
	int ends[2], status = -1;

	if (pipe2(ends, O_CLOEXEC))
		die(error_errno("cannot make a pipe"));
	for (; *arguments; arguments++)
		step_add(&step, *arguments);

	struct error *error = step_start(&step, STDIN_FILENO, ends[1], ends[1]);

	if (error)
		die(error);
	close(ends[1]);
	error_free(file_read_fd(ends[0], output));
	close(ends[0]);
	waitpid(step.pid, &status, 0);
	step_deinit(&step);
	return !status;
}

void step_describe(const struct step *step, struct buffer *out)
{
	buffer_put_string(out, step->program);
	vector_for_each(argument, &step->arguments) {
		buffer_put_byte(out, ' ');
		text_quote_for_shell(out, bytes_of_string(*argument));
	}
}
