/* The paths at which caches, packs and other roots keep files. */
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

char *locate_build_id(const char *folder, const struct build_id *id)
{
	AUTO_BUFFER struct buffer hex = {};

	buffer_put_hex_bytes(&hex, build_id_view(id));

	const char *text = buffer_string(&hex);

	return xasprintf("%s/.build-id/%.2s/%s", folder, text, text + min(hex.size, 2));
}

char *locate_object_in_pack(const char *pack, const struct object *object, const char *role)
{
	const struct object_identity *identity = &object->identity;
	const struct machine *machine = identity->machine;

	if (identity->build_id.size) {
		AUTO_FREE char *entry = locate_build_id(pack, &identity->build_id);

		return xasprintf("%s/%s", entry, role);
	}

	/* What comes with a kernel is told apart by its release, and a guest's by its process. */
	bool is_file = identity->kind == OBJECT_FILE;
	AUTO_FREE char *name = xasprintf("%s.%s.%s", object->name,
					 is_file || !machine->release ? "" : machine->release,
					 role);

	return locate_in_pack(pack, is_file ? object->name : name,
			      is_file ? identity->inode : (uint32_t)machine->pid);
}

const char *locate_role(const struct object *object)
{
	return object->identity.kind == OBJECT_VDSO ? "vdso" : "elf";
}

char *locate_real_folder(const char *path)
{
	char *folder = realpath(path, NULL);

	if (!folder)
		return xstrdup(".");
	*strrchr(folder, '/') = '\0';
	return folder;
}

char *locate_perf_cache(const struct search_paths *paths)
{
	return paths->home ? xasprintf("%s/.debug", paths->home) : NULL;
}

char *locate_root(const struct search_paths *paths, const struct machine *machine)
{
	if (!machine->host)
		return xstrdup(paths->symfs ? paths->symfs : "");
	if (!paths->guestmount)
		return NULL;
	return machine->pid ? xasprintf("%s/%d", paths->guestmount, machine->pid) :
			      xstrdup(paths->guestmount);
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
