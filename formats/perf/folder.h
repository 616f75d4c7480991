/* The data.N files that perf record --threads leaves beside the file that has the header. */
#pragma once

#include "lib/base/source.h"

struct perf_folder_file {
	char *name;
	struct source source;
};

/* Zeroed, it is empty. */
struct perf_folder {
	VECTOR(struct perf_folder_file) files;
};

/* Maps those that are not empty. Deinitialize even after an error. */
MUST_CHECK struct error *perf_folder_open(struct perf_folder *folder, const char *path);
void perf_folder_deinit(struct perf_folder *folder);

/* Drops all their pages from resident memory. */
void perf_folder_release(struct perf_folder *folder);
