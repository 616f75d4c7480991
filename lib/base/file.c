/* Whole-file and descriptor helpers. */
#include "lib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

void close_indirect(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

int file_open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

struct error *file_read_fd(int fd, struct buffer *contents)
{
	for (;;) {
		ssize_t size = read(fd, buffer_reserve(contents, KIB(64)), KIB(64));

		if (!size)
			return NULL;
		if (size > 0)
			contents->size += (size_t)size;
		else if (errno != EINTR)
			return error_errno("cannot read");
	}
}

struct error *file_read(const char *path, struct buffer *contents)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_errno("%s", path);
	return error_wrap(file_read_fd(fd, contents), "%s", path);
}

struct error *file_write_all(int fd, struct bytes data)
{
	for (size_t done = 0; done < data.size;) {
		ssize_t size = write(fd, data.data + done, data.size - done);

		if (size >= 0)
			done += (size_t)size;
		else if (errno != EINTR)
			return error_errno("cannot write");
	}
	return NULL;
}

struct error *file_create_scratch(int *fd)
{
	const char *folder = getenv("TMPDIR");

	if (!folder || !*folder)
		folder = "/tmp";

	AUTO_FREE char *path = xasprintf("%s/tracepipe.XXXXXX", folder);

	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0)
		return error_errno("cannot make a temporary file in %s (set TMPDIR)", folder);
	unlink(path);
	return NULL;
}

uint32_t file_generation(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	unsigned int actual[2] = {}; /* file systems write an int, and the call declares a long */

	return fd < 0 || ioctl(fd, FS_IOC_GETVERSION, actual) ? 0 : actual[0];
}
