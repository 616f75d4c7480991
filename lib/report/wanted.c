/* Whether a function is the one that a user named. */
#include "lib/report/wanted.h"

#include <fnmatch.h>

#include "lib/probe/names.h"

enum { UNSEEN, MATCHES, DIFFERS };

/* Go and Java put dots between the parts of a name, where C++ and Rust put two colons. */
static bool ends_after_dot(const char *pattern, const char *name)
{
	for (const char *dot = name; (dot = strpbrk(dot, "./")); dot++)
		if (!strcmp(dot + 1, pattern))
			return true;
	return false;
}

static bool matches(const char *pattern, const char *name)
{
	if (!strcmp(pattern, name) || !fnmatch(pattern, name, 0))
		return true;
	if (name_is_glob(pattern))
		return false;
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

bool wanted_function_is(struct wanted_function *wanted, const struct model *model, string_id name)
{
	uint8_t *verdict = memo_at(&wanted->verdicts, model->epoch, name);

	if (unlikely(*verdict == UNSEEN))
		*verdict = name && matches(wanted->pattern, model_text(model, name)) ? MATCHES :
										       DIFFERS;
	return *verdict == MATCHES;
}
