/* Whether a function or a source file is the one that a user named. */
#pragma once

#include "lib/probe/entries.h"

/*
 * A pattern is a glob. It matches a qualified name from any of its parts on, with or without
 * template arguments: "K::f" and "f" match "ns::K<int>::f". Each function here gives the name that
 * matched, which `arena` keeps if it is not the DWARF's, or NULL.
 */
const char *name_match_die(const char *pattern, Dwarf_Die *die, struct strings *arena);

/* A symbol also matches without its version, and without a clone's suffix such as ".isra.0". */
const char *name_match_symbol(const char *pattern, const char *symbol, struct strings *arena);

/* Whether a glob matches the last parts of a path, which may be NULL. */
bool name_match_file(const char *pattern, const char *path);

static inline bool name_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}
