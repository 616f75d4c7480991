/* Rules that pick names. They are short, so each is evaluated as it is parsed. */
#include "lib/probe/rule.h"

#include <fnmatch.h>

#include "lib/base/bytes.h"

#define NESTING_MAX 64
#define BLANKS " \t\r\n"

struct evaluation {
	const char *at, *name, *alias;
	const char *mistake;
	int depth;
};

static bool take(struct evaluation *state, char sign)
{
	state->at += strspn(state->at, BLANKS);
	if (state->mistake || *state->at != sign)
		return false;
	state->at++;
	return true;
}

static bool glob(struct evaluation *state)
{
	size_t size = strcspn(state->at, "|&()" BLANKS);
	AUTO_FREE char *pattern = bytes_to_string(bytes_of(state->at, size));

	if (!size && !state->mistake)
		state->mistake = "a pattern is missing";
	state->at += size;
	return !fnmatch(pattern, state->name, 0) ||
	       (state->alias && !fnmatch(pattern, state->alias, 0));
}

static bool any(struct evaluation *state);

static bool term(struct evaluation *state)
{
	bool negated = false;

	while (take(state, '!'))
		negated = !negated;
	if (!take(state, '('))
		return glob(state) != negated;
	if (++state->depth > NESTING_MAX)
		state->mistake = "it is nested too deeply";

	bool holds = any(state);

	if (!take(state, ')') && !state->mistake)
		state->mistake = "a ) is missing";
	state->depth--;
	return holds != negated;
}

static bool all(struct evaluation *state)
{
	bool holds = term(state);

	while (take(state, '&'))
		holds &= term(state);
	return holds;
}

static bool any(struct evaluation *state)
{
	bool holds = all(state);

	while (take(state, '|'))
		holds |= all(state);
	return holds;
}

struct error *rule_check(const char *rule)
{
	struct evaluation state = { .at = rule, .name = "" };

	any(&state);
	if (!state.mistake && *state.at)
		state.mistake = "patterns are joined by | or &";
	return state.mistake ? error_new("'%s' is not a rule: %s", rule, state.mistake) : NULL;
}

bool rule_matches(const char *rule, const char *name, const char *alias)
{
	return any(&(struct evaluation){ .at = rule, .name = name, .alias = alias });
}
