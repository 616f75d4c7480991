/* Which events open a span, and which close one. */
#include "lib/span/role.h"

#include <linux/perf_event.h>

#include "lib/field/event_name.h"
#include "lib/span/event.h"

#define RETURN_PROBE "__return"

/* An exit's name is its entry's, with one part for another. */
static const struct {
	const char *exit, *entry;
} namings[] = {
	{ RETURN_PROBE, "" },
	{ "sys_exit", "sys_enter" },
};

void span_roles_deinit(struct span_roles *roles)
{
	vector_for_each(pair, &roles->given) {
		free(pair->entry);
		free(pair->exit);
	}
	vector_deinit(&roles->given);
	strings_deinit(&roles->calls);
	memo_deinit(&roles->by_event);
}

static bool share_an_event(const struct span_pair *a, const struct span_pair *b)
{
	return !strcmp(a->entry, b->entry) || !strcmp(a->entry, b->exit) ||
	       !strcmp(a->exit, b->entry) || !strcmp(a->exit, b->exit);
}

void span_roles_add_pair(struct span_roles *roles, struct bytes entry, struct bytes exit)
{
	struct span_pair added = { bytes_to_string(entry), bytes_to_string(exit),
				   (uint32_t)roles->given.count };

	vector_for_each(pair, &roles->given) {
		uint32_t family = pair->family;

		if (!share_an_event(pair, &added))
			continue;
		vector_for_each(relative, &roles->given)
			if (relative->family == family)
				relative->family = added.family;
	}
	vector_push(&roles->given, added);
}

/* NULL if there is none. */
static const struct event *find_event(const struct model *model, const char *name)
{
	vector_for_each(event, &model->events)
		if (event_goes_by(model, *event, name))
			return *event;
	return NULL;
}

/* The number of the name of the entry that the event closes, or 0. */
static string_id call_closed_by(struct span_roles *roles, const struct model *model,
				const struct event *event)
{
	vector_for_each(pair, &roles->given) {
		if (roles->pairs_by_key || !event_goes_by(model, event, pair->exit))
			continue;

		const struct event *entry = find_event(model, pair->entry);

		return strings_intern(&roles->calls,
				      bytes_of_string(entry ? entry->name : pair->entry));
	}
	for (size_t i = 0; i < ARRAY_SIZE(namings); i++) {
		const char *part = strstr(event->name, namings[i].exit);

		if (!part)
			continue;

		AUTO_FREE char *entry = xasprintf("%.*s%s%s", (int)(part - event->name),
						  event->name, namings[i].entry,
						  part + strlen(namings[i].exit));

		return strings_intern(&roles->calls, bytes_of_string(entry));
	}
	return 0;
}

/* The field that is named like a return value, or else the first: perf probe calls it arg1. */
static const struct event_field *return_value_of(const struct event *event)
{
	const struct event_field *first = NULL;

	vector_for_each(field, &event->fields) {
		struct bytes name = bytes_of_string(field->name);

		if (!field_is_number(field) && field->type != FIELD_STRING)
			continue;
		if (!strcmp(field->name, "ret") || bytes_end_with(name, "retval"))
			return field;
		if (!first && field_is_telling(field))
			first = field;
	}
	return first;
}

static bool is_switch_out(const struct event *event)
{
	return bytes_start_with(bytes_of_string(event->name), "sched:sched_switch") ||
	       (event->attr.type == PERF_TYPE_SOFTWARE &&
		event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES);
}

bool event_is_wakeup(const struct event *event)
{
	struct bytes name = event_name_bare(event->name);

	return bytes_equal(name, bytes_of_string("sched:sched_waking")) ||
	       bytes_equal(name, bytes_of_string("sched:sched_wakeup"));
}

static struct span_role role_in_thread(struct span_roles *roles, const struct model *model,
				       const struct event *event)
{
	string_id call = call_closed_by(roles, model, event);

	if (event_is_span(event))
		return (struct span_role){ ROLE_NONE };
	if (call)
		return (struct span_role){ ROLE_EXIT, call, .outcome = return_value_of(event) };
	vector_for_each(other, &model->events) {
		call = call_closed_by(roles, model, *other);
		if (call && !strcmp(strings_text(&roles->calls, call), event->name))
			return (struct span_role){ ROLE_ENTRY, call,
						   strstr((*other)->name, RETURN_PROBE) };
	}
	if (is_switch_out(event))
		return (struct span_role){ ROLE_SWITCH_OUT,
					   .outcome = event_find_field(event, "prev_state"),
					   .running = event_find_field(event, "prev_pid"),
					   .other = event_find_field(event, "next_pid") };
	if (event_is_wakeup(event) || !strcmp(event->name, "sched:sched_wakeup_new"))
		return (struct span_role){ ROLE_WAKEUP,
					   .running = event_find_field(event, "common_pid"),
					   .other = event_find_field(event, "pid") };
	return (struct span_role){ ROLE_NONE };
}

static struct span_role find_role(struct span_roles *roles, const struct model *model,
				  const struct event *event)
{
	struct span_role role = role_in_thread(roles, model, event);

	role.encloses = !roles->enclosing || event_goes_by(model, event, roles->enclosing);
	vector_for_each(pair, &roles->given) {
		bool opens = roles->pairs_by_key && event_goes_by(model, event, pair->entry);
		bool closes = roles->pairs_by_key && event_goes_by(model, event, pair->exit);

		role.opens_by_key |= opens;
		role.closes_by_key |= closes;
		if (opens || closes)
			role.family = pair->family;
	}
	return role;
}

struct span_role span_role_of(struct span_roles *roles, const struct model *model,
			      const struct event *event)
{
	/* A new event may be the exit of an old one. */
	struct span_role *role = memo_at(&roles->by_event, (uint32_t)model->events.count,
					 event->id);

	if (unlikely(role->kind == ROLE_UNSEEN))
		*role = find_role(roles, model, event);
	return *role;
}

static struct error *need_event(const struct model *model, const char *name)
{
	const struct event *found = find_event(model, name);
	struct strings names = {};
	AUTO_BUFFER struct buffer all = {};
	bool is_ambiguous = false;

	vector_for_each(event, &model->events) {
		struct bytes own = bytes_of_string((*event)->name);

		is_ambiguous |= event_goes_by(model, *event, name) &&
				strcmp((*event)->name, found->name) != 0;
		if (!strings_find(&names, own))
			buffer_printf(&all, "%s%s", all.size ? ", " : "", (*event)->name);
		strings_intern(&names, own);
	}
	strings_deinit(&names);
	if (found && !is_ambiguous)
		return NULL;
	return error_new("%s named '%s'; there are: %s",
			 found ? "several events are" : "no event is", name, buffer_string(&all));
}

struct error *span_roles_check(const struct span_roles *roles, const struct model *model)
{
	vector_for_each(pair, &roles->given) {
		TRY(need_event(model, pair->entry));
		TRY(need_event(model, pair->exit));
	}
	return roles->enclosing ? need_event(model, roles->enclosing) : NULL;
}
