/* A file to which another process may still be appending. */
#include "lib/jit/log_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"

void log_file_deinit(struct log_file *file)
{
	vector_for_each(window, &file->windows)
		munmap((void *)window->data, window->size);
	vector_deinit(&file->windows);
	free(file->path);
}

struct bytes log_file_read(struct log_file *file, uint64_t offset)
{
	AUTO_CLOSE int fd = file->path ? file_open_regular(file->path) : -1;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || (uint64_t)status.st_size <= max(file->size, offset))
		return (struct bytes){};
	file->size = (uint64_t)status.st_size;

	uint64_t start = offset - offset % (uint64_t)getpagesize();
	const uint8_t *window = mmap(NULL, file->size - start, PROT_READ, MAP_PRIVATE, fd,
				     (off_t)start);

	if (window == MAP_FAILED)
		return (struct bytes){};
	vector_push(&file->windows, bytes_of(window, file->size - start));
	return bytes_of(window + (offset - start), file->size - offset);
}
