/* trace-cat: perf.data or streams in, one stream or one perf.data out. */
#include "cmd/cat/merge.h"
#include "formats/perf/write/writer.h"

enum { TO_STREAM, TO_PERF };

static bool compress, salvage;
static struct option_choice format = { .names = (const char *const[]){ "stream", "perf", NULL } };

static const struct command command = {
	.name = "trace-cat",
	.summary = "Merge perf.data files and streams by time, into one stream or perf.data.",
	.options =
		(const struct option_row[]){
			{ "compress", 'z', NULL, option_flag, &compress, "compress with zstd" },
			{ "salvage", 0, NULL, option_flag, &salvage,
			  "make cut or damaged input into a whole stream" },
			{ "to", 0, "FORMAT", option_choose, &format,
			  "write a stream (the default), or a perf.data with perf" },
			{},
		},
	.example = "trace-unwind perf.data | trace-symbolize | trace-cat -z -o today.trace",
	.output = WRITES_STREAM,
};

static bool read_record(struct stage *stage, struct merge *merge, struct record *record)
{
	return stage->line.operands.count > 1 ? merge_read(merge, record) :
						stage_read(stage, record);
}

static void write_perf_data(struct stage *stage, struct merge *merge)
{
	struct perf_writer *writer = perf_writer_create(&stage->model, &stage->output.sink);
	struct record record;

	while (read_record(stage, merge, &record)) {
		stage->samples_written += record.type == RECORD_SAMPLE;
		perf_write(writer, &record);
	}
	stage_check(stage, perf_writer_finish(writer, stage_is_whole(stage)));
	perf_writer_destroy(writer);
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct merge merge = { .stage = &stage };
	struct record record;

	stage_parse(&stage, &command, argc, argv);
	if (compress && format.index == TO_PERF)
		die(error_new("perf cannot open what -z writes: leave it out, or pipe into zstd"));
	stage_open(&stage, format.index == TO_PERF ? WRITES_BINARY : WRITES_STREAM);
	stage.salvages = salvage;
	if (compress)
		sink_compress(&stage.output.sink);
	if (format.index == TO_PERF)
		write_perf_data(&stage, &merge);
	while (format.index == TO_STREAM && read_record(&stage, &merge, &record))
		stage_write(&stage, &record);
	merge_deinit(&merge);
	return stage_finish(&stage);
}
