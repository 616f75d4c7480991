/* Reads folded stacks, as any collapser writes them: "root;...;leaf WEIGHT". */
#pragma once

#include "lib/base/source.h"
#include "lib/profile/calltree.h"

/*
 * Reads all that is left of the source into an empty tree. Where the text could be read in two
 * ways, a warning about `name` says which was taken. A bad line is damage if good ones came before
 * it; otherwise this is no folded text.
 */
MUST_CHECK struct error *folded_read(struct calltree *tree, struct source *source,
				     struct notices *notices, const char *name);
