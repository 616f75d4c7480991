/* How commands that sum up by name read their inputs. */
#include "cmd/common/profile.h"

#include "formats/folded/reader.h"

void profile_deinit(struct profile *profile)
{
	calltree_deinit(&profile->tree);
	event_choice_deinit(&profile->choice);
	weigher_deinit(&profile->weight);
}

void profile_clear(struct profile *profile)
{
	calltree_deinit(&profile->tree);
	event_choice_deinit(&profile->choice);
	profile->tree = (struct calltree){};
	profile->choice = (struct event_choice){ .wanted = profile->choice.wanted };
}

static struct error *add_text(void *context, struct source *source)
{
	struct profile *profile = context;

	if (profile->weight.by == WEIGH_FIELD)
		return error_new("folded text has no %s to weigh by", profile->weight.field.name);
	profile->input.is_text = true;
	return folded_add(&profile->tree, source, &profile->stage->model.notices,
			  profile->stage->input.name);
}

static void add_sample(struct profile *profile, struct stage *stage, const struct record *record)
{
	uint64_t weight;

	/* An event that lacks the weight is no rival of one that has it. */
	if ((profile->choice.wanted && !event_choice_takes(&profile->choice, record->event)) ||
	    !weigher_weigh(&profile->weight, &stage->model, record, &weight) ||
	    !event_choice_takes(&profile->choice, record->event))
		return;
	stage_sum_up(stage, &record->sample, weight);

	node_id node = calltree_find_sample(&profile->tree, &stage->model, record);

	calltree_add(&profile->tree, node, weight);
	if (profile->on_sample)
		profile->on_sample(record, node, weight);
	if (!profile->input.samples++) {
		profile->event = profile->input.event = record->event;
		machine_host(record->event->machine)->holders++;
	}
	profile->input.cut_samples += stack_end_is_cut(record->sample.stack_end);
	profile->input.squares += (double)weight * (double)weight;
}

bool profile_read_input(struct profile *profile, struct stage *stage)
{
	size_t opened = stage->inputs_opened;
	struct record record;

	if (!profile->stage)
		stage_declare(stage, (struct input_needs){ .unneeded = NEED_USER_SPACES |
								       NEED_ENDED_MACHINES,
							   .text = { add_text, profile } });
	profile->stage = stage;
	profile->choice.model = &stage->model;
	profile->input = (struct profile_input){};
	while (stage_read(stage, &record)) {
		if (record.type == RECORD_SAMPLE)
			add_sample(profile, stage, &record);
		else if (record.type == RECORD_SEGMENT && !stage->input_is_open)
			break;
	}
	if (!stage_is_well(stage) || stage->inputs_opened == opened)
		return false;
	return stage_check(stage, weigher_finish(&profile->weight, &stage->model));
}

bool profile_read_rest(struct profile *profile, struct stage *stage)
{
	while (profile_read_input(profile, stage))
		continue;
	/* Folded text names no event, so --event has nothing to say about it. */
	if (!stage->model.events.count)
		return stage_is_well(stage);
	return stage_check(stage, event_choice_check(&profile->choice, &stage->model));
}

enum weight_unit profile_unit(struct profile *profile)
{
	return weigher_unit(&profile->weight, profile->event);
}
