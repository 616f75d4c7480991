/* Whether a function or a source file is the one that a user named. */
#include "lib/probe/names.h"

#include <fnmatch.h>

#include "lib/binary/demangle.h"
#include "lib/probe/scan.h"

/* Most names fail within the pattern's first letters, which is far cheaper than fnmatch(). */
static bool glob_matches(const char *pattern, const char *name)
{
	for (; *pattern == *name && *name != '\\' && *name != '[' && *name != '*';
	     pattern++, name++)
		if (!*name)
			return true;
	return *pattern && strchr("*?[\\", *pattern) && !fnmatch(pattern, name, 0);
}

/* Leaves out template arguments and ABI tags, and makes Rust's "<T as Trait>::f" "T::f". */
static void put_plain(struct buffer *out, const char *name)
{
	const char *verbatim = strstr(name, "operator"); /* its < or [ opens nothing */
	int depth = 0;
	bool in_type = scan_literal(&name, "<");

	for (; *name && (depth || name != verbatim); name++) {
		if (in_type && !depth && (*name == ' ' || *name == '>')) {
			in_type = false;
			depth = *name == ' ';
		} else if (*name == '<' || *name == '[') {
			depth++;
		} else if (depth) {
			depth -= *name == '>' || *name == ']';
		} else {
			buffer_put_byte(out, (uint8_t)*name);
		}
	}
	buffer_put_string(out, name);
}

static bool tail_matches(const char *pattern, const char *name)
{
	bool is_qualified = strstr(pattern, "::");

	for (const char *next;; name = next + 2) {
		next = strstr(name, "::");
		if ((is_qualified || !next) && glob_matches(pattern, name))
			return true;
		if (!next)
			return false;
	}
}

static const char *match(const char *pattern, const char *name, struct strings *arena)
{
	if (!strpbrk(name, ":<["))
		return glob_matches(pattern, name) ? keep_text(arena, bytes_of_string(name)) : NULL;

	AUTO_BUFFER struct buffer plain = {};

	put_plain(&plain, name);
	if (tail_matches(pattern, buffer_string(&plain)) ||
	    (strchr(pattern, '<') && tail_matches(pattern, name)))
		return keep_text(arena, buffer_view(&plain));
	return NULL;
}

/* For what has no linkage name: gcc gives none to what is local to a file. */
static void put_scopes(struct buffer *out, Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die);
	AUTO_FREE Dwarf_Die *scopes = NULL;

	for (int i = dwarf_getscopes_die(&origin, &scopes) - 1; i-- > 0;)
		if (dwarf_diename(&scopes[i]))
			buffer_printf(out, "%s%s", dwarf_diename(&scopes[i]), i ? "::" : "");
}

const char *name_match_die(const char *pattern, Dwarf_Die *die, struct strings *arena)
{
	const char *name = string_attribute(die, DW_AT_name), *last = pattern;

	for (const char *next; (next = strstr(last, "::"));)
		last = next + 2;

	const char *matched = name ? match(last, name, arena) : NULL;

	if (last == pattern && (matched || *pattern != '_'))
		return matched;

	const char *linkage_name = string_attribute(die, DW_AT_linkage_name);
	AUTO_BUFFER struct buffer qualified = {};

	if (last == pattern)
		return linkage_name ? match(pattern, linkage_name, arena) : NULL;
	if (!matched)
		return NULL;
	if (!linkage_name || !demangle(linkage_name, &qualified)) {
		qualified.size = 0;
		put_scopes(&qualified, die);
	}
	return match(pattern, buffer_string(&qualified), arena);
}

const char *name_match_symbol(const char *pattern, const char *symbol, struct strings *arena)
{
	bool is_mangled = symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');

	if (!is_mangled && !strpbrk(symbol, ".@"))
		return match(pattern, symbol, arena);
	if (strpbrk(pattern, ".@") && glob_matches(pattern, symbol))
		return keep_text(arena, bytes_of_string(symbol));
	/* The cold part of a function is jumped to, and not called. */
	if (strstr(symbol, ".cold"))
		return NULL;

	AUTO_FREE char *stem = bytes_to_string(bytes_of(symbol, strcspn(symbol, ".@")));
	AUTO_BUFFER struct buffer demangled = {};

	if (!is_mangled || (pattern[0] == '_' && glob_matches(pattern, stem)))
		return match(pattern, stem, arena);
	/* Rust's older mangling has dots of its own. */
	demangle(strstr(symbol, "..") ? symbol : stem, &demangled);
	return match(pattern, buffer_string(&demangled), arena);
}

bool name_match_file(const char *pattern, const char *path)
{
	while (scan_literal(&pattern, "./"))
		;
	for (; path; path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL)
		if (!fnmatch(pattern, path, FNM_PATHNAME))
			return true;
	return false;
}
