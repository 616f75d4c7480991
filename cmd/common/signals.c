/* How a command meets signals. */
#include "cmd/common/signals.h"

#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

#include "cmd/common/message.h"
#include "cmd/common/output.h"

static volatile sig_atomic_t interrupts_to_outlive;

static void on_fatal(int number)
{
	if (number == SIGINT && interrupts_to_outlive) {
		interrupts_to_outlive = 0;
		return;
	}
	output_abandon_all();
	signal(number, SIG_DFL);
	raise(number);
}

static void on_bus_error(int number)
{
	static char text[] = ": a file shrank, or its disk failed, while it was being read\n";
	struct iovec line[] = {
		{ (char *)message_command(), strlen(message_command()) },
		{ text, sizeof(text) - 1 },
	};

	output_abandon_all();
	_exit(writev(STDERR_FILENO, line, ARRAY_SIZE(line)) < 0 ? 128 + number : EXIT_DAMAGED);
}

void signals_init(void)
{
	static const int fatal[] = { SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGXCPU,
				     SIGSEGV, SIGFPE, SIGILL,  SIGABRT };
	struct sigaction action = { .sa_handler = on_fatal, .sa_flags = SA_RESTART }, before;

	/* What nohup or a shell's & has set aside stays ignored, and a sanitizer keeps its own. */
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &before) && before.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	sigaction(SIGPIPE, &action, NULL);
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error }, NULL);
	/* Past ulimit -f, the write fails instead, and is reported like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
}

void signals_outlive_interrupt(void)
{
	static bool granted;

	if (!granted)
		interrupts_to_outlive = 1;
	granted = true;
}
