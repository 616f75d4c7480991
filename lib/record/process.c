/* What the kernel says of running processes. */
#include "lib/record/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/duration.h"

bool process_numbers_are_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

int process_open(int pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

bool process_has_ended(int pidfd, int milliseconds)
{
	return poll(&(struct pollfd){ pidfd, POLLIN }, 1, milliseconds) > 0;
}

/* The line is "PID (NAME) STATE PARENT ...", and the name may hold anything. 0 if it has gone. */
static int parent_of(int pid)
{
	AUTO_FREE char *line = sysfs_text("/proc/%d/stat", pid);
	const char *rest = line ? strrchr(line, ')') : NULL;

	return rest && strlen(rest) > strlen(") S") ? (int)strtol(rest + strlen(") S"), NULL, 10) :
						      0;
}

void process_add_descendants(struct number_list *pids)
{
	AUTO_NUMBERS struct number_list all = folder_numbers("/proc");
	AUTO_NUMBERS struct number_list parents = {};

	vector_for_each(pid, &all)
		vector_push(&parents, *pid == getpid() ? 0 : parent_of(*pid));
	for (size_t done = 0; done < pids->count; done++)
		for (size_t i = 0; i < parents.count; i++)
			if (parents.items[i] == pids->items[done] &&
			    !number_list_has(pids, all.items[i]))
				vector_push(pids, all.items[i]);
}

uint64_t process_cpu_time(int pid)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return 0;
	return (uint64_t)time.tv_sec * NSEC_PER_SEC + (uint64_t)time.tv_nsec;
}

const char *program_why_protected(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return NULL;
	if (status.st_mode & S_ISUID && status.st_uid != getuid())
		return "is setuid";
	if (status.st_mode & S_ISGID && status.st_gid != getgid())
		return "is setgid";
	if (faccessat(AT_FDCWD, path, R_OK, AT_EACCESS))
		return "is not readable";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return NULL;
}
