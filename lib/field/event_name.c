/* The shorter names that an event also goes by. */
#include "lib/field/event_name.h"

struct bytes event_name_unmodified(const char *name)
{
	size_t size = strlen(name);

	while (size && strchr("ukhIGHpPSDWeb", name[size - 1]))
		size--;
	if (!size || !strchr(":/", name[size - 1]))
		return bytes_of_string(name);
	return bytes_of(name, size - (name[size - 1] == ':'));
}

/* The name in "PMU/NAME/" or "PMU/NAME,TERMS/", where "NAME/TERMS/" has a term. Else NULL. */
static const char *name_after_pmu(const char *name)
{
	const char *slash = strchr(name, '/');
	size_t size = slash ? strcspn(slash + 1, "=,/") : 0;

	return size && slash[1 + size] != '=' ? slash + 1 : NULL;
}

struct bytes event_name_bare(const char *name)
{
	const char *inner = name_after_pmu(name);

	if (inner)
		return bytes_of(inner, strcspn(inner, ",/:"));
	return strchr(name, '/') ? bytes_of(name, strcspn(name, "/")) : event_name_unmodified(name);
}

const char *event_name_synonym(struct bytes bare)
{
	static const char *const pairs[][2] = {
		{ "cs", "context-switches" },	       { "faults", "page-faults" },
		{ "migrations", "cpu-migrations" },    { "cycles", "cpu-cycles" },
		{ "branches", "branch-instructions" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		for (size_t side = 0; side < 2; side++)
			if (bytes_equal(bare, bytes_of_string(pairs[i][side])))
				return pairs[i][!side];
	return NULL;
}

const char *event_name_on_any_core(const char *name)
{
	const char *inner = name_after_pmu(name);

	return inner ? inner : name;
}

/* From the worst to the best. */
enum likeness { UNLIKE, BY_OTHER_NAME, BY_BARE_NAME, BY_UNMODIFIED_NAME, BY_FULL_NAME };

static enum likeness likeness_of(const char *wanted, const char *name)
{
	struct bytes text = bytes_of_string(wanted), bare = event_name_bare(name);
	const char *synonym = event_name_synonym(bare), *colon = strchr(name, ':');

	if (!strcmp(wanted, name))
		return BY_FULL_NAME;
	if (bytes_equal(text, event_name_unmodified(name)))
		return BY_UNMODIFIED_NAME;
	if (bytes_equal(text, bare))
		return BY_BARE_NAME;
	/* A tracepoint or a probe, without its group. */
	if (colon && bare.size == strlen(name) && !strcmp(wanted, colon + 1))
		return BY_OTHER_NAME;
	return synonym && !strcmp(wanted, synonym) ? BY_OTHER_NAME : UNLIKE;
}

static enum likeness best_likeness(const char *wanted, const struct model *model)
{
	enum likeness best = UNLIKE;

	vector_for_each(event, &model->events)
		best = max(best, likeness_of(wanted, (*event)->name));
	return best;
}

bool event_goes_by(const struct model *model, const struct event *event, const char *wanted)
{
	enum likeness likeness = likeness_of(wanted, event->name);

	return likeness == BY_FULL_NAME ||
	       (likeness != UNLIKE && likeness == best_likeness(wanted, model));
}
