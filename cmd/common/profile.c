/* How commands that sum up by name read their inputs. */
#include "cmd/common/profile.h"

#include "formats/folded/weight.h"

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

/* Folded text names no event and counts no samples, so it adds up with anything. */
static void add_folded(struct profile *profile, struct stage *stage, const struct record *record,
		       struct fractions *fractions)
{
	if (profile->weight.by == WEIGH_FIELD) {
		stage_check(stage, error_new("%s: folded text has no %s to weigh by",
					     stage->input.name, profile->weight.field.name));
		return;
	}
	profile->input.is_text = true;
	fractions_add(fractions, calltree_find_sample(&profile->tree, &stage->model, record),
		      folded_weight_unscale(record->sample.period, record->event->attr.config));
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

static void add_input(struct profile *profile, struct stage *stage)
{
	struct fractions fractions;
	struct record record;

	fractions_begin(&fractions, &profile->tree);
	while (stage_read(stage, &record)) {
		if (record.type == RECORD_SEGMENT && !stage->input_is_open)
			break;
		if (record.type != RECORD_SAMPLE)
			continue;
		if (unlikely(event_is_folded(record.event)))
			add_folded(profile, stage, &record, &fractions);
		else
			add_sample(profile, stage, &record);
	}
	if (fractions_end(&fractions))
		notices_raise(&stage->model.notices, NOTICE_WARNING, stage->input.name,
			      FRACTIONS_ROUNDED);
}

bool profile_read_input(struct profile *profile, struct stage *stage)
{
	size_t opened = stage->inputs_opened;

	if (!opened)
		stage_declare(stage, (struct input_needs){ .unneeded = NEED_USER_SPACES |
								       NEED_ENDED_MACHINES });
	profile->choice.model = &stage->model;
	profile->input = (struct profile_input){};
	add_input(profile, stage);
	if (!stage_is_well(stage) || stage->inputs_opened == opened)
		return false;
	return stage_check(stage, weigher_finish(&profile->weight, &stage->model));
}

static bool has_recordings(const struct profile *profile, const struct model *model)
{
	vector_for_each(event, &model->events)
		if (!event_is_folded(*event))
			return true;
	return strings_count(&profile->choice.sampled);
}

bool profile_read_rest(struct profile *profile, struct stage *stage)
{
	while (profile_read_input(profile, stage))
		continue;
	/* Folded text names no event, so --event has nothing to say about it. */
	if (!has_recordings(profile, &stage->model))
		return stage_is_well(stage);
	return stage_check(stage, event_choice_check(&profile->choice));
}

enum weight_unit profile_unit(struct profile *profile)
{
	return weigher_unit(&profile->weight, profile->event);
}
