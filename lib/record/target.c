/* Whom a recording is of. */
#include "lib/record/target.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <signal.h>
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

/* It leaves `pidfd` negative if the process has ended. */
static struct error *open_running(int pid, int *pidfd)
{
	*pidfd = process_open(pid);
	if (*pidfd >= 0 && process_has_ended(*pidfd, 0)) {
		close(*pidfd);
		*pidfd = -1;
		return NULL;
	}
	if (*pidfd >= 0 || errno == ESRCH)
		return NULL;
	if (errno != EINVAL && errno != ENOENT)
		return error_errno("process %d", pid);
	/* Those two are for a thread, but also for a process that was reaped just then. */
	if (pid > 0 && kill(pid, 0) && errno == ESRCH)
		return NULL;
	return error_new("%d is not a process: for a thread, give the ID of its process", pid);
}

struct error *target_set_processes(struct target *target, const struct number_list *pids,
				   struct number_list *pidfds, struct notices *notices)
{
	vector_for_each(pid, pids) {
		AUTO_FREE char *subject = xasprintf("process %d", *pid);
		int pidfd;

		if (number_list_has(&target->pids, *pid))
			continue;
		TRY(open_running(*pid, &pidfd));
		if (pidfd < 0) {
			notices_raise(notices, NOTICE_WARNING, subject,
				      "it had ended before the recording began");
			continue;
		}
		vector_push(&target->pids, *pid);
		vector_push(pidfds, pidfd);
	}
	if (!pids->count || target->pids.count)
		return NULL;
	return error_new("process %d%s: %s", pids->items[0],
			 pids->count > 1 ? " and all the others" : "", strerror(ESRCH));
}

struct error *target_set_cpus(struct target *target, const struct number_list *cpus)
{
	AUTO_NUMBERS struct number_list online = sysfs_cpus("online");

	vector_for_each(cpu, cpus) {
		if (!number_list_has(&online, *cpu))
			return error_new("-C: CPU %d is not online", *cpu);
		vector_push(&target->cpus, *cpu);
	}
	return NULL;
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
