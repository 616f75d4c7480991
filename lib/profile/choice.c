/* Picks the one event that a profile shows. */
#include "lib/profile/choice.h"

#include "lib/field/event_name.h"

enum { UNSEEN, TAKEN, REFUSED };

/* From the worst to the best. */
enum likeness { UNLIKE, BY_OTHER_NAME, BY_BARE_NAME, BY_UNMODIFIED_NAME, BY_FULL_NAME };

void event_choice_deinit(struct event_choice *choice)
{
	strings_deinit(&choice->sampled);
	memo_deinit(&choice->verdicts);
}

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

static bool is_wanted(const struct event_choice *choice, const struct event *event)
{
	enum likeness likeness = likeness_of(choice->wanted, event->name);

	return likeness != UNLIKE &&
	       likeness == (choice->model ? best_likeness(choice->wanted, choice->model) :
					    BY_FULL_NAME);
}

static bool decide(struct event_choice *choice, const struct event *event)
{
	string_id number = strings_intern(&choice->sampled, bytes_of_string(event->name));

	if (choice->wanted ? !is_wanted(choice, event) : number > 1)
		return false;
	if (!choice->first_taken)
		choice->first_taken = number;
	choice->is_ambiguous |= strcmp(event_name_on_any_core(event->name),
				       event_name_on_any_core(strings_text(&choice->sampled,
									   choice->first_taken))) !=
				0;
	return true;
}

bool event_choice_takes(struct event_choice *choice, const struct event *event)
{
	uint8_t *verdict = memo_at(&choice->verdicts, 0, event->id);

	if (unlikely(*verdict == UNSEEN))
		*verdict = decide(choice, event) ? TAKEN : REFUSED;
	return *verdict == TAKEN;
}

/* Whether the events with samples are one event, on the kinds of core of a hybrid CPU. */
static bool differ_only_by_core(const struct event_choice *choice)
{
	const char *first = event_name_on_any_core(strings_text(&choice->sampled, 1));

	for (string_id number = 2; number <= strings_count(&choice->sampled); number++)
		if (strcmp(first, event_name_on_any_core(strings_text(&choice->sampled, number))) !=
		    0)
			return false;
	return true;
}

struct error *event_choice_check(const struct event_choice *choice, const struct model *model)
{
	uint32_t count = strings_count(&choice->sampled);
	AUTO_BUFFER struct buffer list = {};

	if (choice->wanted ? !choice->is_ambiguous &&
				     (choice->first_taken ||
				      best_likeness(choice->wanted, model) >=
					      (choice->model ? BY_OTHER_NAME : BY_FULL_NAME)) :
			     count <= 1)
		return NULL;
	for (string_id number = 1; number <= count; number++)
		buffer_printf(&list, "%s%s", number > 1 ? ", " : "",
			      strings_text(&choice->sampled, number));
	if (choice->wanted)
		return error_new("%s named '%s'; these have samples: %s",
				 choice->is_ambiguous ? "unlike events are" : "no event is",
				 choice->wanted, count ? buffer_string(&list) : "(none)");
	if (differ_only_by_core(choice))
		buffer_printf(&list, "; --event %.*s adds them up",
			      BYTES_ARG(event_name_bare(strings_text(&choice->sampled, 1))));
	return error_new("several events have samples; choose one with --event NAME: %s",
			 buffer_string(&list));
}
