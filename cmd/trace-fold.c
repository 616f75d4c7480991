/* trace-fold: one line for each distinct stack, with its weight. */
#include "cmd/common/profile.h"
#include "formats/folded/writer.h"

static struct profile profile;

static const struct command command = {
	.name = "trace-fold",
	.summary = "Sum up stacks as folded text, for flame graphs and for grep.",
	.options =
		(const struct option_row[]){
			PROFILE_OPTIONS(&profile.choice.wanted, &profile.weight),
			{},
		},
	.notes = "A FILE may be folded text too, so results of many recordings add up.\n",
	.example = "trace-unwind perf.data | trace-symbolize | trace-fold >out.folded",
	.output = WRITES_TEXT,
};

int main(int argc, char **argv)
{
	struct stage stage;

	stage_init(&stage, &command, argc, argv);
	if (profile_read_rest(&profile, &stage))
		folded_write(&profile.tree, &stage.output.sink);
	profile_deinit(&profile);
	return stage_finish(&stage);
}
