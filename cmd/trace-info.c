/* trace-info: a recording's header, counts, losses and history, and the binaries that it needs. */
#include "cmd/common/stage.h"
#include "formats/info/contents.h"
#include "formats/info/needs.h"
#include "lib/symbol/gather.h"

static bool all, json, build_ids;
static const char *pack;

static const struct command command = {
	.name = "trace-info",
	.summary = "Describe a recording: its machine, events, losses, history and binaries.",
	.options =
		(const struct option_row[]){
			{ "show-info", 'I', NULL, option_flag, &all,
			  "also topology and the other features" },
			{ "json", 0, NULL, option_flag, &json, "print one JSON object" },
			{ "build-ids", 0, NULL, option_flag, &build_ids,
			  "list the binaries, and which can be found" },
			{ "pack", 0, "DIR", option_string, &pack,
			  "copy the files that stacks and names need, for --buildid-dir" },
			{},
		},
	.example = "trace-unwind perf.data | trace-info --json | jq .stack_ends",
	.output = WRITES_TEXT,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct binaries binaries;
	struct contents contents = {};
	struct needs needs = { .binaries = &binaries };
	struct record record;

	stage_init(&stage, &command, argc, argv);
	binaries_init(&binaries, &stage.model, &stage.line.search);

	struct gatherer *gatherer = pack ? gatherer_create(&binaries, pack) : NULL;
	uint64_t packed_files = 0, packed_bytes = 0;

	while (stage_read(&stage, &record)) {
		contents_add(&contents, &stage.model, &record);
		if (build_ids)
			needs_add(&needs, &record);
		if (gatherer)
			gatherer_add(gatherer, &record);
	}
	if (gatherer)
		stage_check(&stage, gatherer_finish(gatherer, &packed_files, &packed_bytes));
	notices_collect(&stage.model.notices);

	struct outline outline = { .out = stage_text(&stage), .json = json };

	/* What came before damage is worth knowing, and is marked as only a part. */
	if (stage_is_well(&stage) || stage.model.machines.count) {
		outline_begin(&outline);
		if (json || !build_ids) {
			outline_flag(&outline, "whole", stage_is_well(&stage));
			contents_describe(&contents, &stage.model, all, &outline);
		}
		if (build_ids)
			needs_describe(&needs, &outline);
		if (pack && (json || !build_ids)) {
			outline_count(&outline, "packed files", packed_files);
			outline_count(&outline, "packed bytes", packed_bytes);
		}
		outline_end(&outline);
	}
	needs_deinit(&needs);
	contents_deinit(&contents);
	binaries_deinit(&binaries);
	return stage_finish(&stage);
}
