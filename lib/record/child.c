/* A command to be traced. */
#include "lib/record/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/bytes.h"

/* execvp() would search too, but each of its misses would be in the trace. */
static char *find_program(const char *name)
{
	if (strchr(name, '/'))
		return xstrdup(name);

	AUTO_FREE char *folders = xstrdup(getenv("PATH") ?: "/bin:/usr/bin");

	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		AUTO_FREE char *path = xasprintf("%s/%s", *folder ? folder : ".", name);
		struct stat status;

		if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
			return TAKE(path);
	}
	return NULL;
}

static _Noreturn void run_when_released(int gate, const char *path, char *const *argv, bool divert)
{
	char go;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	signal(SIGXFSZ, SIG_DFL);
	if (divert)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(gate, &go, 1) == 1) {
		execvp(path, argv);
		send(gate, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(127);
}

struct error *child_fork(struct child *child, char *const *argv, bool divert)
{
	AUTO_FREE char *path = find_program(argv[0]);
	int ends[2];

	if (!path)
		return error_new("cannot run %s: it is not in PATH", argv[0]);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_errno("cannot run %s", argv[0]);
	/* If it were left ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);

	pid_t pid = fork();
	struct error *error = pid < 0 ? error_errno("cannot run %s", argv[0]) : NULL;

	if (pid <= 0)
		close(ends[0]);
	if (!pid)
		run_when_released(ends[1], path, argv, divert);
	close(ends[1]);
	if (!error)
		*child = (struct child){ pid, argv[0], TAKE(path), ends[0], .is_held = true };
	return error;
}

struct error *child_release(struct child *child)
{
	int failure = 0;

	if (send(child->gate, "", 1, MSG_NOSIGNAL) < 0 ||
	    TEMP_FAILURE_RETRY(read(child->gate, &failure, sizeof(failure))) < 0)
		failure = errno;
	close(child->gate);
	child->is_held = false;
	errno = failure;
	return failure ? error_errno("cannot run %s", child->name) : NULL;
}

int child_wait(struct child *child)
{
	int status = 0;

	if (child->is_held)
		close(child->gate);
	TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
	free(TAKE(child->path));
	child->pid = 0;
	child->is_held = false;
	return status;
}
