/* Picks the one event that a profile shows. */
#include "lib/profile/choice.h"

enum { UNSEEN, TAKEN, REFUSED };

void event_choice_deinit(struct event_choice *choice)
{
	strings_deinit(&choice->sampled);
	memo_deinit(&choice->verdicts);
}

bool event_choice_takes(struct event_choice *choice, const struct event *event)
{
	uint8_t *verdict = memo_at(&choice->verdicts, 0, event->id);

	if (unlikely(*verdict == UNSEEN)) {
		string_id number = strings_intern(&choice->sampled, bytes_of_string(event->name));

		*verdict = (choice->wanted ? !strcmp(event->name, choice->wanted) : number <= 1) ?
				   TAKEN :
				   REFUSED;
	}
	return *verdict == TAKEN;
}

struct error *event_choice_check(const struct event_choice *choice, const struct model *model)
{
	uint32_t count = strings_count(&choice->sampled);
	AUTO_BUFFER struct buffer list = {};

	if (!choice->wanted && count <= 1)
		return NULL;
	vector_for_each(event, &model->events)
		if (choice->wanted && !strcmp((*event)->name, choice->wanted))
			return NULL;
	for (string_id number = 1; number <= count; number++)
		buffer_printf(&list, "%s%s", number > 1 ? ", " : "",
			      strings_text(&choice->sampled, number));
	if (choice->wanted)
		return error_new("no event is named '%s'; these have samples: %s", choice->wanted,
				 count ? buffer_string(&list) : "(none)");
	return error_new("several events have samples; choose one with --event NAME: %s",
			 buffer_string(&list));
}
