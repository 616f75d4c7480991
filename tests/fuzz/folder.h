/* A temporary folder, for the targets whose parser opens files by name. */
#pragma once

#include <assert.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>

#include "lib/base/file.h"

static char folder[] = "/tmp/tracepipe-fuzz.XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

__attribute__((constructor)) static void make_folder(void)
{
	if (!mkdtemp(folder))
		abort();
}

__attribute__((destructor)) static void remove_folder(void)
{
	nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

/* Gives the file's path, for free(). */
static char *put_in_folder(const char *name, struct bytes contents)
{
	char *path = xasprintf("%s/%s", folder, name);

	remove(path);

	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct error *error = file_write_all(fd, contents);

	assert(!error);
	return path;
}
