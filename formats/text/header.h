/* The comment lines that --header puts in front of the samples. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/model/model.h"

/* `path` is that of the first input, or NULL. `all` adds the topology and other features. */
void text_put_header_of(const struct model *model, const char *path, bool all, struct buffer *out);
