/* A file to which another process may still be appending. */
#include "lib/jit/log_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"

void log_file_deinit(struct log_file *file)
{
	if (file->is_held)
		close(file->held_fd);
	free(file->path);
}

void log_file_try(struct log_file *file, char *path, bool hold)
{
	AUTO_FREE char *owned = path;

	if (file->path)
		return;

	int fd = file_open_regular(path);

	if (fd >= 0 && hold) {
		*file = (struct log_file){ xasprintf("/proc/self/fd/%d", fd), 0, true, fd };
	} else if (fd >= 0) {
		*file = (struct log_file){ .path = TAKE(owned) };
		close(fd);
	} else if (errno == EACCES && !access(path, F_OK)) {
		file->obstacle = EACCES;
	}
}

uint64_t log_file_size(const struct log_file *file)
{
	struct stat status;

	return file->path && !stat(file->path, &status) ? (uint64_t)status.st_size : 0;
}

void log_file_read(const struct log_file *file, uint64_t offset, size_t size, struct buffer *out)
{
	AUTO_CLOSE int fd = file_open_regular(file->path);
	uint8_t *to = buffer_reserve(out, size);
	size_t done = 0;

	for (ssize_t got;
	     done < size && (got = pread(fd, to + done, size - done, (off_t)(offset + done))) > 0;)
		done += (size_t)got;
	out->size += done;
}
