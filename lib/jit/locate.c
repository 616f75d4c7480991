/* Finds the files that a process writes for profilers. */
#include "lib/jit/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/object/host.h"

void jit_home_init(struct jit_home *home, const struct search_paths *paths,
		   const struct thread *process)
{
	AUTO_FREE char *tmp = xasprintf("/proc/%d/root/tmp", process->pid);
	struct stat theirs, ours;

	*home = (struct jit_home){ paths, process->machine, process->pid, -1, process->pid };
	if (!jit_home_is_running(home) || stat(tmp, &theirs) || stat("/tmp", &ours))
		return;
	home->inner_pid = host_innermost_pid(home->pid);
	if (home->inner_pid != home->pid || theirs.st_dev != ours.st_dev ||
	    theirs.st_ino != ours.st_ino)
		home->tmp_fd = open(tmp, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void jit_home_deinit(struct jit_home *home)
{
	close_indirect(&home->tmp_fd);
}

bool jit_home_is_running(const struct jit_home *home)
{
	return home->pid > 0 && host_origin(home->machine).is_here &&
	       (!kill(home->pid, 0) || errno == EPERM);
}

static void find_outside(const struct jit_home *home, const char *path, struct log_file *file)
{
	struct origin origin = host_origin(home->machine);
	AUTO_FREE char *root = path_of_root(home->paths, &origin);

	if (home->paths->buildid_dir)
		log_file_try(file, path_in_pack(home->paths->buildid_dir, path, 0), false);
	if (root)
		log_file_try(file, xasprintf("%s%s", root, path), false);
	/* Runtimes write to this machine's /tmp, whichever tree their binaries were copied to. */
	if (origin.is_here)
		log_file_try(file, xstrdup(path), false);
}

void jit_home_find(const struct jit_home *home, const char *path, struct log_file *file)
{
	if (!file->path)
		find_outside(home, path, file);
	if (!file->path && host_origin(home->machine).is_here)
		log_file_try(file, xasprintf("/proc/%d/root%s", home->pid, path), true);
}

void jit_home_find_map(const struct jit_home *home, const char *path, struct log_file *file)
{
	jit_home_find(home, path, file);
	if (home->tmp_fd >= 0)
		log_file_try(file,
			     xasprintf("/proc/self/fd/%d/perf-%d.map", home->tmp_fd,
				       home->inner_pid),
			     true);
}
