/* A recording of one thread's hardware trace, read whole, for handing to another decoder. */
#pragma once

#include <err.h>

#include "lib/model/model.h"

#define REQUIRE(condition) ((condition) ? (void)0 : errx(2, "failed: %s", #condition))

struct aux_file {
	struct model model;
	struct buffer info, data;
	const struct space *space;
};

/* It exits if the file cannot be read. */
void aux_file_read(struct aux_file *file, const char *path);
void aux_file_deinit(struct aux_file *file);
