/* A file to which another process may still be appending. */
#include "lib/jit/log_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"

void log_file_deinit(struct log_file *file)
{
	vector_for_each(part, &file->parts)
		free(*part);
	vector_deinit(&file->parts);
	free(file->path);
}

struct bytes log_file_read(struct log_file *file, uint64_t offset)
{
	AUTO_CLOSE int fd = file->path ? file_open_regular(file->path) : -1;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || (uint64_t)status.st_size <= max(file->size, offset))
		return (struct bytes){};

	/* Not mapped: some runtimes cut their map to write it afresh, which would be SIGBUS. */
	struct buffer part = {};

	buffer_reserve(&part, (uint64_t)status.st_size - offset + KIB(64));
	if (lseek(fd, (off_t)offset, SEEK_SET) >= 0)
		error_free(file_read_fd(fd, &part));
	file->size = offset + part.size;
	vector_push(&file->parts, part.data);
	return buffer_view(&part);
}
