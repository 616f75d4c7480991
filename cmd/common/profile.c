/* How commands that sum up by name read their inputs. */
#include "cmd/common/profile.h"

#include "formats/folded/reader.h"

const char *const profile_weights[] = { "period", "samples", NULL };

void profile_deinit(struct profile *profile)
{
	calltree_deinit(&profile->tree);
	event_choice_deinit(&profile->choice);
}

void profile_clear(struct profile *profile)
{
	profile_deinit(profile);
	profile->tree = (struct calltree){};
	profile->choice = (struct event_choice){ .wanted = profile->choice.wanted };
}

static struct error *add_text(void *context, struct source *source)
{
	struct profile *profile = context;
	bool rounded;

	profile->input.is_text = true;
	TRY(folded_read(&profile->tree, source, &rounded));
	if (rounded)
		notices_raise(&profile->stage->model.notices, NOTICE_WARNING,
			      profile->stage->input.name, "weights were rounded to whole numbers");
	return NULL;
}

static void add_sample(struct profile *profile, struct stage *stage, const struct record *record)
{
	uint64_t weight = profile->weight.index == WEIGHT_SAMPLES ? 1 :
								    sample_period(&record->sample);

	stage_expect_names(stage, &record->sample);
	calltree_add(&profile->tree, calltree_find_sample(&profile->tree, &stage->model, record),
		     weight);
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
	profile->input = (struct profile_input){};
	while (stage_read(stage, &record)) {
		if (record.type == RECORD_SAMPLE &&
		    event_choice_takes(&profile->choice, record.event))
			add_sample(profile, stage, &record);
		else if (record.type == RECORD_SEGMENT && !stage->input_is_open)
			break;
	}
	return stage_is_well(stage) && stage->inputs_opened > opened;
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

enum weight_unit profile_unit(const struct profile *profile)
{
	if (profile->weight.index == WEIGHT_SAMPLES)
		return UNIT_SAMPLES;
	return profile->event ? weight_unit_of(profile->event) : UNIT_UNKNOWN;
}
