/* Folded stacks: "comm;root;...;leaf WEIGHT", a line for each path, sorted bytewise. */
#pragma once

#include "lib/base/sink.h"
#include "lib/profile/calltree.h"

void folded_write(const struct calltree *tree, struct sink *sink);
