/* Whom a recording is of. */
#include "lib/record/target.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/record/process.h"

void target_deinit(struct target *target)
{
	if (target->has_cgroup)
		close(target->cgroup_fd);
	number_list_deinit(&target->pids);
	number_list_deinit(&target->cpus);
}

/* Events go by the unified hierarchy, unless one of version 1 has claimed them. For free(). */
static char *cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *root = NULL;

	if (!mounts)
		return NULL;
	for (const struct mntent *mount; (mount = getmntent(mounts));) {
		if ((!root && !strcmp(mount->mnt_type, "cgroup2")) ||
		    (!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event"))) {
			free(root);
			root = xstrdup(mount->mnt_dir);
		}
	}
	endmntent(mounts);
	return root;
}

static bool is_in_cgroups(const char *path)
{
	struct statfs system;

	return !statfs(path, &system) &&
	       (system.f_type == CGROUP2_SUPER_MAGIC || system.f_type == CGROUP_SUPER_MAGIC);
}

struct error *target_set_cgroup(struct target *target, const char *name)
{
	AUTO_FREE char *root = cgroup_root();

	if (!root)
		return error_new("no cgroup file system is mounted");

	AUTO_FREE char *path = is_in_cgroups(name) ?
				       xstrdup(name) :
				       xasprintf("%s/%s", root, name + (*name == '/'));

	target->cgroup_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	target->has_cgroup = target->cgroup_fd >= 0;
	return target->has_cgroup ? NULL : error_errno("cannot open the cgroup %s", path);
}

bool target_cgroup_is_gone(const struct target *target)
{
	return target->has_cgroup && faccessat(target->cgroup_fd, "cgroup.procs", F_OK, 0) &&
	       errno == ENOENT;
}

struct number_list target_processes(const struct target *target)
{
	struct number_list processes = {};

	vector_for_each(pid, &target->pids)
		vector_push(&processes, *pid);
	if (target->has_descendants)
		process_add_descendants(&processes);
	return processes;
}
