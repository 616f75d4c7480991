/* Reads folded stacks, as any collapser writes them: "root;...;leaf WEIGHT". */
#pragma once

#include "lib/base/source.h"
#include "lib/profile/calltree.h"

/*
 * Adds all that is left of the source to the tree. `rounded` is set if a weight had a fraction.
 * A bad line is damage if good ones came before it; otherwise this is no folded text.
 */
MUST_CHECK struct error *folded_read(struct calltree *tree, struct source *source, bool *rounded);
