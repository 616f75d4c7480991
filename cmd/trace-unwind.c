/* trace-unwind: register and stack dumps become stacks. */
#include "cmd/common/stage.h"
#include "lib/unwind/ends.h"
#include "lib/unwind/unwinder.h"

static struct unwind_options options = { .max_stack = UNWIND_DEPTH_DEFAULT };
static const struct backend *const backends[] = { NULL, &backend_libdw, &backend_libunwind };
static struct option_choice backend = { .names = (const char *const[]){ "cached", "libdw",
									"libunwind", NULL } };

static struct error *option_unwinder(const char *argument, void *target)
{
	TRY(option_choose(argument, target));
	options.backend = backends[backend.index];
	if (options.backend && options.backend->left_out_by)
		return error_new(
			"this build lacks the %s unwinder; build with its library, and without %s",
			options.backend->name, options.backend->left_out_by);
	return NULL;
}

static const struct command command = {
	.name = "trace-unwind",
	.summary = "Turn the registers and stack dumps of --call-graph dwarf into stacks.",
	.options =
		(const struct option_row[]){
			{ "max-stack", 0, "N", option_count, &options.max_stack,
			  "keep the N frames nearest the leaf" },
			{ "keep-dumps", 0, NULL, option_flag, &options.keep_dumps,
			  "pass the registers and dumps on too" },
			{ "stitch", 0, NULL, option_flag, &options.stitch,
			  "complete cut stacks from the thread's earlier samples" },
			{ "unwinder", 0, "NAME", option_unwinder, &backend,
			  "cached (the default), libdw or libunwind" },
			{},
		},
	.notes = "--stats says for each binary why stacks ended there, and what to do about it.\n",
	.example = "trace-unwind perf.data | trace-symbolize | trace-fold",
	.output = WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct binaries binaries;
	struct stack_ends ends = {};
	struct record record;

	stage_init(&stage, &command, argc, argv);
	binaries_init(&binaries, &stage.model, &stage.line.search);

	struct unwinder *unwinder = unwinder_create(&binaries, options);

	while (stage_read(&stage, &record)) {
		if (record.type == RECORD_SAMPLE) {
			if (!stage_check(&stage, unwind_sample(unwinder, &record)))
				break;
			if (stage.line.stats)
				stack_ends_add(&ends, &stage.model, &record.sample);
		}
		stage_write(&stage, &record);
		if (unlikely(binaries_are_many(&binaries)))
			unwinder_let_go(unwinder);
	}
	stack_ends_report(&ends, message);
	stack_ends_deinit(&ends);

	enum exit_status status = stage_finish(&stage);

	unwinder_destroy(unwinder);
	binaries_deinit(&binaries);
	return status;
}
