/* trace-report: tables of self and total weight. */
#include "cmd/common/profile.h"
#include "cmd/common/tables.h"
#include "formats/table/report.h"

static struct report_options options;
static struct sort_keys keys = { .quantum = NSEC_PER_SEC / 10 };
static struct event_choice choice;
static struct weigher weight;
static const char *callers, *callees, *annotated;

static struct error *option_sort(const char *argument, void *target)
{
	return sort_keys_parse(target, argument);
}

static const struct command command = {
	.name = "trace-report",
	.summary = "Print self and total weight, in a table for each event.",
	.options =
		(const struct option_row[]){
			{ "sort", 's', "KEY,...", option_sort, &keys,
			  "what makes a row; comm,dso,sym by default" },
			{ "callers", 0, "FUNC", option_string, &callers, "show what calls FUNC" },
			{ "callees", 0, "FUNC", option_string, &callees, "show what FUNC calls" },
			{ "annotate", 0, "FUNC", option_string, &annotated,
			  "show FUNC by source line and by instruction" },
			{ "children", 0, NULL, option_flag, &options.by_total,
			  "order by total weight, not by self" },
			{ "top", 0, "N", option_count, &options.top, "print the first N rows" },
			{ "percent-limit", 0, "P", option_percent, &options.least_percent,
			  "leave out rows under P percent" },
			PROFILE_OPTIONS(&choice.wanted, &weight),
			SHEET_OPTIONS(&options.format),
			{},
		},
	.notes = "A KEY is sym, symoff, srcline, srcfile, dso, comm, pid, tgid, cpu, host,\n"
		 "or a field of the event.\n",
	.example = "trace-unwind perf.data | trace-symbolize | trace-report --top 10",
	.output = WRITES_TEXT,
};

/* The annotation is used if it has a function, and else the breakdown. */
struct report {
	struct tally tally;
	struct breakdown breakdown;
	struct annotation annotation;
};

static void settle_options(void)
{
	if (!!callers + !!callees + !!annotated > 1)
		die(error_new("give only one of --callers, --callees and --annotate"));
	if (annotated && (keys.all.count || options.top || options.least_percent > 0))
		die(error_new("--annotate shows all of a function; it takes no --sort or limit"));
	if (!keys.all.count)
		error_free(sort_keys_parse(&keys, callers || callees ? "sym,dso" : "comm,dso,sym"));
	options.by_total |= callers || callees;
	options.weigher = &weight;
}

static void walk_stacks(struct report *report)
{
	for (uint32_t row = 1; row <= report->tally.entries.count; row++) {
		if (annotated)
			annotation_add(&report->annotation, &report->tally.entries.rows[row]);
		else
			breakdown_add(&report->breakdown, &report->tally.entries.rows[row]);
	}
	table_deinit(&report->tally.entries);
}

static void add_sample(struct stage *stage, struct report *report, const struct record *record)
{
	uint64_t amount;

	if (!weigher_weigh(&weight, &stage->model, record, &amount))
		return;

	struct tally_key key = {
		.context = annotated ? 0 : breakdown_context(&report->breakdown, record),
		.stack = record->sample.stack,
		.ip = sample_frame(&stage->model, &record->sample),
	};

	if (keys.needs_names || report->breakdown.function.pattern)
		stage_expect_names(stage, &record->sample);
	tally_add(&report->tally, record, key, amount);
}

static void read_samples(struct stage *stage, struct report *report)
{
	struct record record;

	while (stage_read(stage, &record)) {
		if (record.type == RECORD_RESET)
			walk_stacks(report);
		else if (record.type == RECORD_SAMPLE &&
			 (!choice.wanted || event_choice_takes(&choice, record.event)))
			add_sample(stage, report, &record);
	}
	walk_stacks(report);
}

static struct error *print_report(struct stage *stage, struct report *report)
{
	const char *function = annotated ? annotated : report->breakdown.function.pattern;

	TRY(event_choice_check(&choice, &stage->model));
	TRY(weigher_finish(&weight, &stage->model));
	TRY(error_wrap(sort_keys_bind(&keys, &stage->model), "--sort"));
	if (function && !report->annotation.rows.count && !report->breakdown.rows.count)
		return error_new("no stack has a function '%s'%s", function,
				 stage->completeness.lacks_names ?
					 "; put trace-symbolize before this command" :
					 "");
	if (!report->tally.events.count)
		notices_raise(&stage->model.notices, NOTICE_WARNING, "", "there are no samples");
	if (annotated) {
		annotation_finish(&report->annotation);
		report_put_annotation(stage_text(stage), &report->annotation, &report->tally,
				      &options);
	} else {
		breakdown_sort(&report->breakdown, options.by_total);
		report_put_breakdown(stage_text(stage), &report->breakdown, &report->tally,
				     &options);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct binaries binaries;

	stage_parse(&stage, &command, argc, argv);
	settle_options();
	stage_open(&stage, command.output);
	binaries_init(&binaries, &stage.model, &stage.line.search);

	choice.model = &stage.model;

	struct report report = {
		.tally.joint_name = choice.wanted,
		.breakdown = { .model = &stage.model,
			       .keys = &keys,
			       .view = callers ? VIEW_CALLERS :
				       callees ? VIEW_CALLEES :
						 VIEW_ALL,
			       .function.pattern = callers ? callers : callees },
		.annotation = { .binaries = &binaries, .function.pattern = annotated },
	};

	read_samples(&stage, &report);
	if (stage_is_well(&stage))
		stage_check(&stage, print_report(&stage, &report));
	binaries_check_unchanged(&binaries, &stage.model.notices);

	tally_deinit(&report.tally);
	breakdown_deinit(&report.breakdown);
	annotation_deinit(&report.annotation);
	binaries_deinit(&binaries);
	weigher_deinit(&weight);
	sort_keys_deinit(&keys);
	event_choice_deinit(&choice);
	return stage_finish(&stage);
}
