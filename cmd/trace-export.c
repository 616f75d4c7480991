/* trace-export: files for other viewers. */
#include <limits.h>

#include "cmd/common/stage.h"
#include "formats/perfetto/exporter.h"
#include "formats/pprof/exporter.h"
#include "formats/speedscope/exporter.h"
#include "lib/profile/choice.h"

/* In the order of `names`. */
static const struct {
	exporter_factory *create;
	enum command_output output;
} formats[] = {
	{ pprof_exporter_create, WRITES_BINARY },
	{ perfetto_exporter_create, WRITES_BINARY },
	{ speedscope_exporter_create, WRITES_TEXT },
};
static const char *const names[ARRAY_SIZE(formats) + 1] = { "pprof", "perfetto", "speedscope" };

static struct option_choice format = { names, UINT_MAX };
static struct event_choice choice;

static const struct command command = {
	.name = "trace-export",
	.summary = "Write a profile or a timeline for another viewer.",
	.options =
		(const struct option_row[]){
			{ "to", 0, "FORMAT", option_choose, &format,
			  "pprof, perfetto or speedscope" },
			{ "event", 0, "NAME", option_string, &choice.wanted,
			  "export only this event" },
			{},
		},
	.example =
		"trace-unwind perf.data | trace-symbolize | trace-export --to pprof -o cpu.pb.gz",
};

static void export(struct stage *stage, struct exporter *exporter)
{
	struct record record;

	while (stage_read(stage, &record)) {
		if (record.type == RECORD_SAMPLE) {
			if (choice.wanted && !event_choice_takes(&choice, record.event))
				continue;
			if (!record.event->fields.count || record.sample.stack)
				stage_expect_names(stage, &record.sample);
		}
		exporter->add(exporter, &record);
	}
	if (stage_check(stage, event_choice_check(&choice, &stage->model)))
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
		die(error_new("choose a format with --to: pprof, perfetto or speedscope"));
	stage_open(&stage, formats[format.index].output);
	archive_init(&archive, &stage.model);
	if (stage_check(&stage, formats[format.index].create(&archive, &exporter))) {
		export(&stage, exporter);
		exporter->destroy(exporter);
	}
	archive_deinit(&archive);
	event_choice_deinit(&choice);
	return stage_finish(&stage);
}
