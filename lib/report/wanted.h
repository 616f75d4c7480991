/* Whether a function is the one that a user named, in full, by a glob or by a short name. */
#pragma once

#include "lib/model/model.h"

/* Set `pattern`, and zero the rest. */
struct wanted_function {
	const char *pattern;
	bool is_exact; /* a function of just that name was met, so it is no short name of others */
	MEMO(uint8_t) verdicts; /* by the model's string */
};

static inline void wanted_function_deinit(struct wanted_function *wanted)
{
	memo_deinit(&wanted->verdicts);
}

/* A call may set `is_exact`. The caller then forgets what it has made of earlier answers. */
bool wanted_function_is(struct wanted_function *wanted, const struct model *model, string_id name);
