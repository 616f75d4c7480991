/* Paths of source files, shortened to as few of their last parts as tell them apart. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/memo.h"
#include "lib/base/strings.h"

/* All of the path if it has no more parts than that. */
struct bytes path_last_parts(struct bytes path, size_t count);

/* Appends a path less each "./" and "folder/../", so that one file has one spelling. */
void path_put_tidy(struct buffer *out, struct bytes path);

/* Zeroed, it is empty. */
struct path_set {
	struct strings paths, endings;
	MEMO(uint32_t) owners; /* by ending: how many paths have it */
};

void path_set_deinit(struct path_set *set);

/* For both, the path may have a colon and a line's number after it. */
void path_set_add(struct path_set *set, struct bytes path);
struct bytes path_set_shorten(const struct path_set *set, struct bytes path);
