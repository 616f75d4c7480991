/* trace-symbolize: addresses get function, file, line and inlined callers. */
#include "cmd/symbolize/patience.h"
#include "lib/symbol/symbolizer.h"

static bool names_only;
static struct patience patience = { .limit = UINT64_MAX };

static const struct command command = {
	.name = "trace-symbolize",
	.summary = "Give addresses their function, file, line and inlined callers.",
	.options =
		(const struct option_row[]){
			{ "names-only", 0, NULL, option_flag, &names_only,
			  "read symbol tables and no DWARF: functions only" },
			{ "jit-wait", 0, "TIME", option_duration, &patience.limit,
			  "in a live pipeline, wait at most TIME for JIT names" },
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

	struct symbolizer *symbolizer = symbolizer_create(&binaries,
							  names_only ? NAMES_SYMBOLS : NAMES_FULL);

	patience.stage = &stage;
	jit_set_waiter(binaries.jit, patience_waiter(&patience));
	symbolizer_prefetch(symbolizer);
	while (stage_read(&stage, &record)) {
		if (record.type == RECORD_SAMPLE)
			symbolize_sample(symbolizer, &record);
		else if (record.type == RECORD_EVENT)
			symbolizer_see_event(symbolizer, record.event);
		else if (record.type == RECORD_MMAP)
			jit_see_mapping(binaries.jit, &record.mmap);
		stage_write(&stage, &record);
	}
	jit_tell_unnamed(binaries.jit, stage.samples_read);
	binaries_check_unchanged(&binaries, &stage.model.notices);

	enum exit_status status = stage_finish(&stage);

	symbolizer_destroy(symbolizer);
	binaries_deinit(&binaries);
	return status;
}
