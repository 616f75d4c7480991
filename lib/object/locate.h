/* Where the files are that have no build ID to be found by. Each result is the caller's to free. */
#pragma once

#include "lib/model/thread.h"
#include "lib/object/search.h"

/* Where a pack keeps a file that is known by its path, and by its inode unless that is 0. */
char *locate_in_pack(const char *pack, const char *path, uint64_t inode);

/* The folder that stands for a machine's root directory: empty for our own, NULL if none does. */
char *locate_root(const struct search_paths *paths, const struct machine *machine);

/* A file that a process wrote: in a pack, under its machine's root, or in its container. */
char *locate_process_file(const struct search_paths *paths, const struct thread *process,
			  const char *path);

/* The same for a perf map, which a process in a container names by the ID that it has there. */
char *locate_perf_map(const struct search_paths *paths, const struct thread *process,
		      const char *path);
