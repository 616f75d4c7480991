/* Runs a pipeline as a shell with pipefail would. */
#include "cmd/front/run.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/common/message.h"
#include "lib/base/duration.h"

struct run {
	VECTOR(struct step *) steps;
	int statuses[STEP_COUNT + 1];
	size_t running;
	uint64_t last_interrupt;

	struct step pager;
	int paged_fd; /* what waits for the pager to be started, or -1 */
};

static void start(struct run *run, struct step *step, int input, int output)
{
	struct error *error = step_start(step, input, output, STDERR_FILENO);

	if (error)
		die(error);
	if (input != STDIN_FILENO)
		close(input);
	if (output != STDOUT_FILENO)
		close(output);
	vector_push(&run->steps, step);
	run->running++;
}

static void start_all(struct run *run, struct step *steps, bool pages)
{
	int input = STDIN_FILENO;

	for (enum step_role role = 0; role < STEP_COUNT; role++) {
		int ends[2] = { -1, STDOUT_FILENO };

		if (!steps[role].is_used)
			continue;
		if ((role != STEP_LAST || pages) && pipe2(ends, O_CLOEXEC))
			die(error_errno("cannot make a pipe"));
		start(run, &steps[role], input, ends[1]);
		input = ends[0];
	}
	run->paged_fd = input;
}

/* It waits for the first output, so that the recorded command has the terminal until then. */
static void start_pager(struct run *run)
{
	setenv("LESS", "FRX", false);
	step_add(&run->pager, "-c");
	step_add(&run->pager,
		 "command -v less >/dev/null || : \"${PAGER:=cat}\"; eval \"${PAGER:-less}\"");
	start(run, &run->pager, run->paged_fd, STDOUT_FILENO);
	run->paged_fd = -1;
}

static void reap(struct run *run)
{
	for (size_t i = 0; i < run->steps.count; i++) {
		struct step *step = run->steps.items[i];

		if (step->pid && waitpid(step->pid, &run->statuses[i], WNOHANG) == step->pid) {
			step->pid = 0;
			run->running--;
		}
	}
}

/*
 * The terminal signals every step itself. An interrupt from anyone else ends the recording, as
 * Ctrl-C does; timeout(1) sends two at once, and they count as one. Other signals go to all, from
 * the last step back, so that none has time to find its input cut and exit 3.
 */
static void pass_on(struct run *run, const struct signalfd_siginfo *signal)
{
	bool is_interrupt = signal->ssi_signo == SIGINT;

	if (signal->ssi_code == SI_KERNEL && signal->ssi_signo != SIGHUP)
		return;
	if (is_interrupt && run->last_interrupt &&
	    duration_now() - run->last_interrupt < NSEC_PER_SEC)
		return;
	if (is_interrupt)
		run->last_interrupt = duration_now();
	for (size_t i = is_interrupt ? 1 : run->steps.count; i--;)
		if (run->steps.items[i]->pid)
			kill(run->steps.items[i]->pid, (int)signal->ssi_signo);
}

static int catch_signals(void)
{
	static const int numbers[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP };
	sigset_t caught;

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&caught, numbers[i]);
	sigprocmask(SIG_BLOCK, &caught, NULL);

	int fd = signalfd(-1, &caught, SFD_CLOEXEC);

	if (fd < 0)
		die(error_errno("cannot wait for signals"));
	return fd;
}

/* A step that SIGPIPE ended has not failed if the reason lies further down. */
static int overall_status(const struct run *run, bool pages)
{
	for (size_t i = run->steps.count; i--;) {
		int status = run->statuses[i];
		bool lost_reader = WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE;

		if (status && !(lost_reader && (pages || i + 1 < run->steps.count)))
			return status;
	}
	return 0;
}

int pipeline_run(struct pipeline *pipeline, bool pages)
{
	struct run run = { .pager.program = "/bin/sh" };
	int signals = catch_signals();

	start_all(&run, pipeline->steps, pages);
	while (run.running || run.paged_fd >= 0) {
		struct pollfd ready[] = { { signals, POLLIN }, { run.paged_fd, POLLIN } };
		struct signalfd_siginfo signal;

		poll(ready, ARRAY_SIZE(ready), -1);
		if (ready[1].revents & POLLIN)
			start_pager(&run);
		else if (ready[1].revents)
			run.paged_fd = -1;
		if (!ready[0].revents || read(signals, &signal, sizeof(signal)) != sizeof(signal))
			continue;
		if (signal.ssi_signo == SIGCHLD)
			reap(&run);
		else
			pass_on(&run, &signal);
	}

	int status = overall_status(&run, pages);

	close(signals);
	step_deinit(&run.pager);
	vector_deinit(&run.steps);
	return status;
}
