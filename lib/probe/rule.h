/* Rules that pick names: globs joined by |, &, ! and parentheses, such as "vfs*|malloc". */
#pragma once

#include <stdbool.h>

#include "lib/base/error.h"

MUST_CHECK struct error *rule_check(const char *rule);

/*
 * The rule has passed rule_check(). A glob holds if it matches `name` or `alias`, which may be
 * NULL.
 */
bool rule_matches(const char *rule, const char *name, const char *alias);
