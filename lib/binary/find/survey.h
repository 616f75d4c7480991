/* The ELF files in a tree of folders, by build ID, for when none is where it should be. */
#pragma once

#include "lib/base/build_id.h"
#include "lib/base/memory.h"

struct surveyed_file {
	struct build_id build_id;
	char *path;
};

/* Zeroed, it is empty. */
struct survey {
	bool done;
	VECTOR(struct surveyed_file) files;
};

void survey_deinit(struct survey *survey);

/* Adds a tree, in the order of its names. It gives up on one that is very large. */
void survey_add(struct survey *survey, const char *root);
