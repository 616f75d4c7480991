/* trace-unwind: register and stack dumps become stacks. */
#include "cmd/common/stage.h"
#include "lib/unwind/unwinder.h"

static struct unwind_options options = { .max_stack = UNWIND_DEPTH_DEFAULT };

static const struct command command = {
	.name = "trace-unwind",
	.summary = "Turn the registers and stack dumps of --call-graph dwarf into stacks.",
	.options =
		(const struct option_row[]){
			{ "max-stack", 0, "N", option_count, &options.max_stack,
			  "keep the N frames nearest the leaf" },
			{ "keep-dumps", 0, NULL, option_flag, &options.keep_dumps,
			  "pass the registers and dumps on too" },
			{},
		},
	.example = "trace-unwind perf.data | trace-symbolize | trace-fold",
	.output = WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct binaries binaries;
	struct record record;

	stage_init(&stage, &command, argc, argv);
	binaries_init(&binaries, &stage.model, &stage.line.search);

	struct unwinder *unwinder = unwinder_create(&binaries, options);

	while (stage_read(&stage, &record)) {
		if (record.type == RECORD_SAMPLE)
			unwind_sample(unwinder, &record);
		stage_write(&stage, &record);
	}

	enum exit_status status = stage_finish(&stage);

	unwinder_destroy(unwinder);
	binaries_deinit(&binaries);
	return status;
}
