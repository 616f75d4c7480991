/* Whether a function is the one that a user named. */
#include "lib/report/wanted.h"

#include <fnmatch.h>

#include "lib/probe/names.h"

enum verdict { UNSEEN, DIFFERS, MATCHES_SHORT, MATCHES_GLOB, MATCHES_EXACTLY };

/* Go and Java put dots between the parts of a name, where C++ and Rust put two colons. */
static bool ends_after_dot(const char *pattern, const char *name)
{
	for (const char *dot = name; (dot = strpbrk(dot, "./")); dot++)
		if (!strcmp(dot + 1, pattern))
			return true;
	return false;
}

static bool is_short_for(const char *pattern, const char *name)
{
	if (ends_after_dot(pattern, name))
		return true;

	/* In "main.run", the dot starts no suffix of a clone, as it does in "main.isra.0". */
	const char *dot = strrchr(name, '.');
	struct strings arena = {};
	bool found = (!dot || (dot[1] >= '0' && dot[1] <= '9')) &&
		     name_match_symbol(pattern, name, &arena);

	strings_deinit(&arena);
	return found;
}

static enum verdict judge(const char *pattern, const char *name)
{
	size_t size = strlen(pattern);

	/* A symbol's version, as in "malloc@@GLIBC_2.2.5", is no part of its name. */
	if (!strncmp(pattern, name, size) && (!name[size] || !strncmp(name + size, "@@", 2)))
		return MATCHES_EXACTLY;
	if (name_is_glob(pattern))
		return fnmatch(pattern, name, 0) ? DIFFERS : MATCHES_GLOB;
	return is_short_for(pattern, name) ? MATCHES_SHORT : DIFFERS;
}

bool wanted_function_is(struct wanted_function *wanted, const struct model *model, string_id name)
{
	uint8_t *verdict = memo_at(&wanted->verdicts, model->epoch, name);

	if (unlikely(*verdict == UNSEEN)) {
		*verdict = name ? judge(wanted->pattern, model_text(model, name)) : DIFFERS;
		wanted->is_exact |= *verdict == MATCHES_EXACTLY && !name_is_glob(wanted->pattern);
	}
	return *verdict > (wanted->is_exact ? MATCHES_SHORT : DIFFERS);
}
