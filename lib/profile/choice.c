/* Picks the one event that a profile shows. */
#include "lib/profile/choice.h"

#include "lib/field/event_name.h"

enum { UNSEEN, TAKEN, REFUSED };

void event_choice_deinit(struct event_choice *choice)
{
	strings_deinit(&choice->sampled);
	memo_deinit(&choice->verdicts);
}

static bool is_wanted(const struct event_choice *choice, const struct event *event)
{
	return event_goes_by(choice->model, event, choice->wanted);
}

/* Whether two of the sampled events are one, but for the kind of core of a hybrid CPU. */
static bool are_alike(const struct event_choice *choice, string_id a, string_id b)
{
	return !strcmp(event_name_on_any_core(strings_text(&choice->sampled, a)),
		       event_name_on_any_core(strings_text(&choice->sampled, b)));
}

static bool decide(struct event_choice *choice, const struct event *event)
{
	string_id number = strings_intern(&choice->sampled, bytes_of_string(event->name));

	if (choice->wanted ? !is_wanted(choice, event) : number > 1)
		return false;
	if (!choice->first_taken)
		choice->first_taken = number;
	choice->is_ambiguous |= !are_alike(choice, number, choice->first_taken);
	return true;
}

bool event_choice_takes(struct event_choice *choice, const struct event *event)
{
	uint8_t *verdict = memo_at(&choice->verdicts, 0, event->id);

	if (unlikely(*verdict == UNSEEN))
		*verdict = decide(choice, event) ? TAKEN : REFUSED;
	return *verdict == TAKEN;
}

static bool are_all_alike(const struct event_choice *choice)
{
	for (string_id number = 2; number <= strings_count(&choice->sampled); number++)
		if (!are_alike(choice, 1, number))
			return false;
	return true;
}

struct error *event_choice_check(const struct event_choice *choice)
{
	uint32_t count = strings_count(&choice->sampled);
	AUTO_BUFFER struct buffer list = {};
	bool exists = choice->first_taken;

	vector_for_each(event, &choice->model->events)
		exists = exists || (choice->wanted && is_wanted(choice, *event));
	if (choice->wanted ? exists && !choice->is_ambiguous : count <= 1)
		return NULL;
	for (string_id number = 1; number <= count; number++)
		buffer_printf(&list, "%s%s", number > 1 ? ", " : "",
			      strings_text(&choice->sampled, number));
	if (choice->wanted)
		return error_new("%s named '%s'; these have samples: %s",
				 choice->is_ambiguous ? "unlike events are" : "no event is",
				 choice->wanted, count ? buffer_string(&list) : "(none)");
	if (are_all_alike(choice))
		buffer_printf(&list, "; --event %.*s adds them up",
			      BYTES_ARG(event_name_bare(strings_text(&choice->sampled, 1))));
	return error_new("several events have samples; choose one with --event NAME: %s",
			 buffer_string(&list));
}
