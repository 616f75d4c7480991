/* trace-export: files for other viewers, and for compilers. */
#include <limits.h>

#include "cmd/common/stage.h"
#include "formats/firefox/exporter.h"
#include "formats/llvm/exporter.h"
#include "formats/parquet/exporter.h"
#include "formats/perfetto/exporter.h"
#include "formats/pprof/exporter.h"
#include "formats/speedscope/exporter.h"
#include "lib/profile/choice.h"

/* In the order of `names`. */
static const struct format {
	exporter_factory *create;
	enum command_output output;
	unsigned int unneeded; /* bits of enum model_need */
	bool takes_one_event;
	bool finds_own_names;
} formats[] = {
	{ pprof_exporter_create, WRITES_BINARY },
	{ perfetto_exporter_create, WRITES_BINARY },
	{ speedscope_exporter_create, WRITES_TEXT, NEED_USER_SPACES },
	{ firefox_exporter_create, WRITES_TEXT, NEED_USER_SPACES },
	{ llvm_exporter_create, WRITES_TEXT, NEED_USER_SPACES, .takes_one_event = true,
	  .finds_own_names = true },
	{ parquet_exporter_create, WRITES_BINARY, NEED_USER_SPACES | NEED_ENDED_MACHINES },
};
static const char *const names[ARRAY_SIZE(formats) + 1] = { "pprof",   "perfetto", "speedscope",
							    "firefox", "llvm",	   "parquet" };

#define FORMAT_NAMES "pprof, perfetto, speedscope, firefox, llvm or parquet"

static struct export_setup setup = { .interval = 60 * NSEC_PER_SEC };
static struct option_choice format = { names, UINT_MAX };
static struct event_choice choice;
static struct weigher weigher;

static const struct command command = {
	.name = "trace-export",
	.summary = "Write a profile or a timeline for a viewer or a compiler.",
	.options =
		(const struct option_row[]){
			{ "to", 0, "FORMAT", option_choose, &format, FORMAT_NAMES },
			{ "event", 0, "NAME", option_string, &choice.wanted,
			  "export only this event" },
			{ "weight", 0, "period|samples|FIELD", weigher_parse, &weigher,
			  "weigh by period (the default), samples, or any number" },
			{ "binary", 0, "FILE", option_string, &setup.binary,
			  "for llvm: the program or library to be built again" },
			{ "interval", 0, "DURATION", option_duration, &setup.interval,
			  "for parquet: add up this long (1m); 0 keeps each sample" },
			{ "start", 0, "TIME", option_date, &setup.start,
			  "for parquet: when a recording with no wall clock began" },
			{},
		},
	.example =
		"trace-unwind perf.data | trace-symbolize | trace-export --to pprof -o cpu.pb.gz",
};

static bool takes_sample(struct stage *stage, const struct record *record, uint64_t *weight)
{
	const struct format *chosen = &formats[format.index];

	if ((choice.wanted || chosen->takes_one_event) &&
	    !event_choice_takes(&choice, record->event))
		return false;
	if (!weigher_weigh(&weigher, &stage->model, record, weight))
		return false;
	if (!chosen->finds_own_names && (!record->event->fields.count || record->sample.stack))
		stage_sum_up(stage, &record->sample, *weight);
	return true;
}

static void export(struct stage *stage, struct exporter *exporter)
{
	struct record record;

	while (stage_read(stage, &record)) {
		uint64_t weight = 0;

		if (record.type != RECORD_SAMPLE || takes_sample(stage, &record, &weight))
			exporter->add(exporter, &record, weight);
	}
	if (stage_check(stage, event_choice_check(&choice)) &&
	    stage_check(stage, weigher_finish(&weigher, &stage->model)))
		stage_check(stage, exporter->finish(exporter, &stage->output.sink));
	if (!stage->samples_read)
		notices_raise(&stage->model.notices, NOTICE_WARNING, "", "there are no samples");
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct archive archive;
	struct exporter *exporter;

	stage_parse(&stage, &command, argc, argv);
	if (format.index == UINT_MAX)
		die(error_new("choose a format with --to: " FORMAT_NAMES));
	if (setup.binary && formats[format.index].create != llvm_exporter_create)
		die(error_new("--binary is only for --to llvm"));
	stage_open(&stage, formats[format.index].output);
	stage_declare(&stage, (struct input_needs){ .unneeded = formats[format.index].unneeded });
	archive_init(&archive, &stage.model);
	choice.model = setup.model = &stage.model;
	setup.search = &stage.line.search;
	setup.weigher = &weigher;
	setup.archive = &archive;
	setup.sink = &stage.output.sink;
	if (stage_check(&stage, formats[format.index].create(&setup, &exporter))) {
		export(&stage, exporter);
		exporter->destroy(exporter);
	}
	archive_deinit(&archive);
	event_choice_deinit(&choice);
	weigher_deinit(&weigher);
	return stage_finish(&stage);
}
