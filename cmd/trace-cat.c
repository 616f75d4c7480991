/* trace-cat: perf.data or streams in, one stream out. */
#include "cmd/common/stage.h"

static bool compress, salvage;

static const struct command command = {
	.name = "trace-cat",
	.summary = "Turn perf.data files and streams into one stream.",
	.options =
		(const struct option_row[]){
			{ "compress", 'z', NULL, option_flag, &compress, "compress with zstd" },
			{ "salvage", 0, NULL, option_flag, &salvage,
			  "make cut or damaged input into a whole stream" },
			{},
		},
	.example = "trace-unwind perf.data | trace-symbolize | trace-cat -z -o today.trace",
	.output = WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct record record;

	stage_init(&stage, &command, argc, argv);
	stage.salvages = salvage;
	if (compress)
		sink_compress(&stage.output.sink);
	while (stage_read(&stage, &record))
		stage_write(&stage, &record);
	return stage_finish(&stage);
}
