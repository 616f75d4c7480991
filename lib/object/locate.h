/* Finds the files that a process wrote for profilers. The caller frees each path. */
#pragma once

#include "lib/binary/search.h"
#include "lib/model/thread.h"

/* A file that a process wrote: in a pack, under its machine's root, or in its container. */
char *locate_process_file(const struct search_paths *paths, const struct thread *process,
			  const char *path);

/* The same for a perf map, which a process in a container names by the ID that it has there. */
char *locate_perf_map(const struct search_paths *paths, const struct thread *process,
		      const char *path);
