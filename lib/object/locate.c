/* Finds the files that a process wrote for profilers. */
#include "lib/object/locate.h"

#include "lib/base/file.h"
#include "lib/object/host.h"

/* Takes over a path, and gives it back if it is that of a file. */
static char *if_present(char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);

	if (fd >= 0)
		return path;
	free(path);
	return NULL;
}

char *locate_process_file(const struct search_paths *paths, const struct thread *process,
			  const char *path)
{
	struct origin origin = host_origin(process->machine);
	AUTO_FREE char *root = path_of_root(paths, &origin);
	char *found = NULL;

	if (paths->buildid_dir)
		found = if_present(path_in_pack(paths->buildid_dir, path, 0));
	if (!found && root)
		found = if_present(xasprintf("%s%s", root, path));
	/* Runtimes write to this machine's /tmp, whichever tree their binaries were copied to. */
	if (!found && origin.is_here)
		found = if_present(xstrdup(path));
	if (!found && origin.is_here)
		found = if_present(xasprintf("/proc/%d/root%s", process->pid, path));
	return found;
}

char *locate_perf_map(const struct search_paths *paths, const struct thread *process,
		      const char *path)
{
	char *found = locate_process_file(paths, process, path);

	if (found || !host_origin(process->machine).is_here)
		return found;
	return if_present(xasprintf("/proc/%d/root/tmp/perf-%d.map", process->pid,
				    host_innermost_pid(process->pid)));
}
