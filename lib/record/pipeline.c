/* Finds the other stages of a pipeline by following its pipes through /proc. */
#include "lib/record/pipeline.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

struct pipe_end {
	int pid;
	bool is_read;
	dev_t device;
	ino_t inode;
};

struct pipe_ends {
	VECTOR(struct pipe_end) all;
};

static void add_ends_of(struct pipe_ends *ends, int pid)
{
	AUTO_NUMBERS struct number_list fds = folder_numbers("/proc/%d/fd", pid);

	vector_for_each(fd, &fds) {
		AUTO_FREE char *path = xasprintf("/proc/%d/fd/%d", pid, *fd);
		struct statx file;
		struct stat link;

		/* No file system is asked to refresh anything, so a dead server cannot hang us. */
		if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &file) ||
		    !S_ISFIFO(file.stx_mode) || lstat(path, &link))
			continue;
		/* The link's permissions are the descriptor's. */
		if (link.st_mode & S_IRUSR || *fd == STDOUT_FILENO)
			vector_push(&ends->all, (struct pipe_end){ pid, link.st_mode & S_IRUSR,
								   makedev(file.stx_dev_major,
									   file.stx_dev_minor),
								   file.stx_ino });
	}
}

static void add_readers(struct number_list *members, const struct pipe_ends *ends, dev_t device,
			ino_t inode)
{
	vector_for_each(end, &ends->all)
		if (end->is_read && end->device == device && end->inode == inode &&
		    !number_list_has(members, end->pid))
			vector_push(members, end->pid);
}

struct number_list pipeline_members(int fd)
{
	struct number_list members = {};
	struct pipe_ends ends = {};
	struct stat ours;

	vector_push(&members, getpid());
	if (fstat(fd, &ours) || !S_ISFIFO(ours.st_mode))
		return members;

	AUTO_NUMBERS struct number_list pids = folder_numbers("/proc");

	vector_for_each(pid, &pids)
		add_ends_of(&ends, *pid);
	add_readers(&members, &ends, ours.st_dev, ours.st_ino);
	for (size_t i = 1; i < members.count; i++)
		vector_for_each(end, &ends.all)
			if (!end->is_read && end->pid == members.items[i])
				add_readers(&members, &ends, end->device, end->inode);
	vector_deinit(&ends.all);
	return members;
}
