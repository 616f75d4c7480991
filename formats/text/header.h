/* The comment lines that --header puts in front of the samples. */
#pragma once

#include "lib/model/model.h"

/* Describes every host so far, with its events. With `all`, also its topology and the like. */
void text_put_header(const struct model *model, bool all, struct buffer *out);
