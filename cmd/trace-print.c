/* trace-print: samples as text. */
#include "cmd/common/stage.h"
#include "formats/json/printer.h"
#include "formats/text/printer.h"

static bool json;

static const struct command command = {
	.name = "trace-print",
	.summary = "Print samples as perf script does, or as JSON Lines.",
	.options =
		(const struct option_row[]){
			{ "json", 0, NULL, option_flag, &json,
			  "print one JSON object for each sample" },
			{},
		},
	.example = "trace-unwind perf.data | trace-symbolize | trace-print",
	.output = WRITES_TEXT,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct record record;

	stage_init(&stage, &command, argc, argv);

	struct printer *printer = json ? json_printer_create(&stage.model) :
					 text_printer_create(&stage.model);

	while (stage_read(&stage, &record)) {
		if (record.type == RECORD_SAMPLE &&
		    (record.sample.stack || !sample_has(&record.sample, SAMPLE_RAW)))
			stage_expect_names(&stage, &record.sample);
		printer->print(printer, &record, stage_text(&stage));
	}
	printer->destroy(printer);
	return stage_finish(&stage);
}
