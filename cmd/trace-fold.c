/* trace-fold: one line for each distinct stack, with its weight. */
#include "cmd/common/stage.h"
#include "formats/folded/writer.h"
#include "lib/profile/choice.h"

enum { WEIGHT_PERIOD, WEIGHT_SAMPLES };

static struct event_choice choice;
static struct option_choice weight = { .names = (const char *const[]){ "period", "samples",
								       NULL } };

static const struct command command = {
	.name = "trace-fold",
	.summary = "Sum up stacks as folded text, for flame graphs and for grep.",
	.options =
		(const struct option_row[]){
			{ "event", 0, "NAME", option_string, &choice.wanted,
			  "the event to show, if several have samples" },
			{ "weight", 0, "WHAT", option_choose, &weight,
			  "add up period (the default) or samples" },
			{},
		},
	.example = "trace-unwind perf.data | trace-symbolize | trace-fold >out.folded",
	.output = WRITES_TEXT,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct calltree tree = {};
	struct record record;

	stage_init(&stage, &command, argc, argv);
	while (stage_read(&stage, &record)) {
		if (record.type != RECORD_SAMPLE || !event_choice_takes(&choice, record.event))
			continue;
		stage_expect_names(&stage, &record.sample);
		calltree_add(&tree, calltree_find_sample(&tree, &stage.model, &record),
			     weight.index == WEIGHT_SAMPLES ? 1 : sample_period(&record.sample));
	}
	if (stage_check(&stage, event_choice_check(&choice, &stage.model)))
		folded_write(&tree, &stage.output.sink);
	calltree_deinit(&tree);
	event_choice_deinit(&choice);
	return stage_finish(&stage);
}
