/* Where the files are that have no build ID to be found by. */
#include "lib/object/locate.h"

#include <inttypes.h>

#include "lib/base/file.h"
#include "lib/object/host.h"

char *locate_in_pack(const char *pack, const char *path, uint64_t inode)
{
	AUTO_FREE char *name = xstrdup(path);
	size_t size = strlen(name);

	/* One flat name, so that no recorded path leads out of the pack. */
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '!';
	return xasprintf("%s/files/%" PRIu64 "%s", pack, inode, name + size - min(size, 200));
}

char *locate_root(const struct search_paths *paths, const struct machine *machine)
{
	if (!machine->host)
		return xstrdup(paths->symfs ? paths->symfs : "");
	return paths->guestmount ? xasprintf("%s/%d", paths->guestmount, machine->pid) : NULL;
}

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
	AUTO_FREE char *root = locate_root(paths, process->machine);
	char *found = NULL;

	if (paths->buildid_dir)
		found = if_present(locate_in_pack(paths->buildid_dir, path, 0));
	if (!found && root)
		found = if_present(xasprintf("%s%s", root, path));
	/* Runtimes write to this machine's /tmp, whichever tree their binaries were copied to. */
	if (!found && host_is(process->machine))
		found = if_present(xstrdup(path));
	if (!found && host_is(process->machine))
		found = if_present(xasprintf("/proc/%d/root%s", process->pid, path));
	return found;
}

char *locate_perf_map(const struct search_paths *paths, const struct thread *process,
		      const char *path)
{
	char *found = locate_process_file(paths, process, path);

	if (found || !host_is(process->machine))
		return found;
	return if_present(xasprintf("/proc/%d/root/tmp/perf-%d.map", process->pid,
				    host_innermost_pid(process->pid)));
}
