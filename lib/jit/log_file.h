/* A file to which another process may still be appending. */
#pragma once

#include "lib/base/buffer.h"

/* Zeroed, it is a file that has not been found. */
struct log_file {
	char *path;
	int obstacle; /* until then: the errno of a file that was there and could not be opened */
	bool is_held;
	int held_fd;
};

void log_file_deinit(struct log_file *file);

/*
 * Takes over a path, which becomes the file's if it has none and this one can be opened. With
 * `hold`, the file stays open, and so outlives its name and its container.
 */
void log_file_try(struct log_file *file, char *path, bool hold);

/* 0 if it is not there. */
uint64_t log_file_size(const struct log_file *file);

/* Appends up to `size` bytes from an offset. Some runtimes cut their file, so none is mapped. */
void log_file_read(const struct log_file *file, uint64_t offset, size_t size, struct buffer *out);
