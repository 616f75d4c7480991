/* A file to which another process may still be appending. What has been read stays in memory. */
#pragma once

#include "lib/base/bytes.h"

/* Zeroed, it is a file that has not been found. */
struct log_file {
	char *path;
	uint64_t size;
	VECTOR(uint8_t *) parts;
};

void log_file_deinit(struct log_file *file);

/* If the file has grown, its contents from an offset to the end; else nothing. */
struct bytes log_file_read(struct log_file *file, uint64_t offset);
