/* Whole-file and descriptor helpers. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

void close_indirect(const int *fd);
#define AUTO_CLOSE CLEANUP(close_indirect)

/*
 * Opens a regular file for reading, or gives -1 and errno. It neither blocks on a FIFO nor opens
 * a device, so it is the way to open any path that comes from a recording.
 */
int file_open_regular(const char *path);

/* What tells a file from earlier ones with its inode number; 0 if the file system does not say. */
uint32_t file_generation(const char *path);

/* Appends all of a file, which may be a pipe or under /proc. */
MUST_CHECK struct error *file_read(const char *path, struct buffer *contents);
MUST_CHECK struct error *file_read_fd(int fd, struct buffer *contents);

MUST_CHECK struct error *file_write_all(int fd, struct bytes data);

/* A file with no name under $TMPDIR, which goes when it is closed. */
MUST_CHECK struct error *file_create_scratch(int *fd);
