/*
 * perf reads a path's build ID when the recording ends. If the file was replaced meanwhile, that ID
 * says nothing of what the path's earlier mappings held.
 */
#pragma once

#include "formats/perf/part.h"

/*
 * Finds the paths that had more than one file, and binds each one's ID to the inode that has it.
 * `part` is about to read the records of the file at `path`, and stays as it is.
 */
void perf_find_replaced(struct perf_session *session, const struct perf_part *part,
			const char *path);
