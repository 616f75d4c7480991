/* Which events open a span, and which close one. */
#include "lib/span/role.h"

#include <linux/perf_event.h>

#include "lib/span/event.h"

/* An exit's name is its entry's, with one part for another. */
static const struct {
	const char *exit, *entry;
} namings[] = {
	{ "__return", "" },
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

/* The number of the name of the entry that the event closes, or 0. */
static string_id call_closed_by(struct span_roles *roles, const struct event *event)
{
	vector_for_each(pair, &roles->given)
		if (!strcmp(pair->exit, event->name))
			return strings_intern(&roles->calls, bytes_of_string(pair->entry));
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

/* perf probe calls a bare $retval arg1, so failing a telling name it is the first of its own. */
static const struct event_field *return_value_of(const struct event *event)
{
	const struct event_field *first = NULL;

	vector_for_each(field, &event->fields) {
		struct bytes name = bytes_of_string(field->name);

		if (!field_is_number(field) && field->type != FIELD_STRING)
			continue;
		if (!strcmp(field->name, "ret") || bytes_end_with(name, "retval"))
			return field;
		if (!first && !bytes_start_with(name, "common_") && !bytes_start_with(name, "__"))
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

static struct span_role find_role(struct span_roles *roles, const struct model *model,
				  const struct event *event)
{
	string_id call = call_closed_by(roles, event);

	if (event_is_span(event))
		return (struct span_role){ ROLE_NONE };
	if (call)
		return (struct span_role){ ROLE_EXIT, call, return_value_of(event) };
	vector_for_each(other, &model->events) {
		call = call_closed_by(roles, *other);
		if (call && !strcmp(strings_text(&roles->calls, call), event->name))
			return (struct span_role){ ROLE_ENTRY, call };
	}
	if (is_switch_out(event))
		return (struct span_role){ ROLE_SWITCH_OUT, 0,
					   event_find_field(event, "prev_state"),
					   event_find_field(event, "prev_pid"),
					   event_find_field(event, "next_pid") };
	return (struct span_role){ ROLE_NONE };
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
	AUTO_BUFFER struct buffer all = {};

	vector_for_each(event, &model->events) {
		if (!strcmp((*event)->name, name))
			return NULL;
		if (!event_is_span(*event))
			buffer_printf(&all, "%s%s", all.size ? ", " : "", (*event)->name);
	}
	return error_new("no event is named '%s'; there are: %s", name, buffer_string(&all));
}

struct error *span_roles_check(const struct span_roles *roles, const struct model *model)
{
	vector_for_each(pair, &roles->given) {
		TRY(need_event(model, pair->entry));
		TRY(need_event(model, pair->exit));
	}
	return NULL;
}
