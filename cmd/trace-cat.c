/* trace-cat: perf.data or streams in, one stream or one perf.data out. */
#include "cmd/cat/batches.h"
#include "cmd/series/series.h"
#include "formats/perf/write/writer.h"

enum { TO_STREAM, TO_PERF };

static bool compress, salvage;
static struct labels labels;
static struct series series;
static struct option_choice format = { .names = (const char *const[]){ "stream", "perf", NULL } };

static const struct command command = {
	.name = "trace-cat",
	.summary = "Merge perf.data files and streams by time, into one stream or perf.data.",
	.options =
		(const struct option_row[]){
			{ "compress", 'z', NULL, option_flag, &compress, "compress with zstd" },
			{ "label", 0, "KEY=VALUE", option_label, &labels,
			  "label the recordings; repeat it for more" },
			{ "salvage", 0, NULL, option_flag, &salvage,
			  "make cut or damaged input into a whole stream" },
			{ "switch-output", 0, "TIME|SIZE", option_series, &series,
			  "write a new file, named after -o, each 1m or 100M" },
			{ "to", 0, "FORMAT", option_choose, &format,
			  "write a stream (the default), or a perf.data with perf" },
			{},
		},
	.example = "trace-unwind perf.data | trace-symbolize | trace-cat -z -o today.trace",
	.output = WRITES_STREAM,
};

static bool read_record(struct stage *stage, struct record *record)
{
	if (!stage_read(stage, record))
		return false;
	if (record->type == RECORD_MACHINE && !record->machine->host &&
	    !labels_set_all(&record->machine->labels, &labels))
		return stage_check(stage,
				   error_new("a recording can have at most %d labels", LABELS_MAX));
	return true;
}

static void write_perf_data(struct stage *stage)
{
	struct perf_writer *writer = perf_writer_create(&stage->model, &stage->output.sink);
	struct record record;

	while (read_record(stage, &record)) {
		stage->samples_written += record.type == RECORD_SAMPLE;
		perf_write(writer, &record);
	}
	stage_check(stage, perf_writer_finish(writer, stage_is_whole(stage)));
	perf_writer_destroy(writer);
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct batches batches = {};
	struct merge merge;
	struct record record;

	stage_parse(&stage, &command, argc, argv);
	if (compress && format.index == TO_PERF)
		die(error_new("perf cannot open what -z writes: leave it out, or pipe into zstd"));
	if (labels.count && format.index == TO_PERF)
		die(error_new(
			"perf.data cannot hold labels: leave --label out, or write a stream"));
	if (series_is_wanted(&series) && format.index == TO_PERF)
		die(error_new("--switch-output writes streams: give each to --to perf afterwards"));

	unsigned int unneeded =
		NEED_ENDED_MACHINES | NEED_DISTINCT_STACKS |
		(series_is_wanted(&series) ? 0 : NEED_USER_SPACES | NEED_MACHINE_DETAILS);

	stage_open(&stage, format.index == TO_PERF ? WRITES_PERF_DATA : WRITES_STREAM);
	stage_declare(&stage,
		      (struct input_needs){ .unneeded = format.index == TO_PERF ? 0 : unneeded,
					    .salvages = salvage });
	series_start(&series, &stage);
	batches_prepare(&batches, &stage);
	merge_init(&merge, &stage, batches.files.count ? &(struct merge_clock){} : NULL);
	if (compress)
		sink_compress(&stage.output.sink);
	if (format.index == TO_PERF)
		write_perf_data(&stage);
	while (format.index == TO_STREAM && read_record(&stage, &record))
		stage_write(&stage, &record);
	merge_deinit(&merge);
	batches_deinit(&batches);
	labels_deinit(&labels);

	enum exit_status status = stage_finish(&stage);

	series_deinit(&series);
	return status;
}
