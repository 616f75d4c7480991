/* trace-report: tables of self and total weight. */
#include <sys/ioctl.h>

#include "cmd/common/profile.h"
#include "cmd/common/tables.h"
#include "cmd/report/report.h"

#define DEFAULT_QUANTUM (NSEC_PER_SEC / 10) /* as in perf */
#define TREE_LEAST_PERCENT 0.5
#define LINES_BESIDE_ROWS 3 /* the title, the headings and the cursor */

enum { TREE_ROOT, TREE_LEAVES, TREE_NONE };

static struct report_plan plan = { .table.limits.least_percent = -1 };
static struct option_choice tree = { (const char *const[]){ "root", "leaves", NULL }, TREE_NONE };
static const char *callers, *callees, *annotated;

static struct error *option_sort(const char *argument, void *target)
{
	return sort_keys_parse(target, argument);
}

static struct error *option_tree(const char *argument, void *target)
{
	return option_choose(argument ? argument : "root", target);
}

static struct error *option_length(const char *argument, void *target)
{
	TRY(option_duration(argument, target));
	return *(uint64_t *)target ? NULL : error_new("'%s' is no time at all", argument);
}

static const struct option_row options[] = {
	{ "sort", 's', "FIELD,...", option_sort, &plan.keys,
	  "what makes a row; comm,dso,sym by default" },
	{ "time-quantum", 0, "T", option_length, &plan.keys.quantum,
	  "the slices of -s time and -s tod; 100ms by default" },
	{ "callers", 0, "FUNC", option_string, &callers, "show what calls FUNC" },
	{ "callees", 0, "FUNC", option_string, &callees, "show what FUNC calls" },
	{ "tree", 0, "[FROM]", option_tree, &tree, "show a call tree, from the root or =leaves" },
	{ "annotate", 0, "FUNC", option_string, &annotated,
	  "show FUNC by source line and by instruction" },
	{ "latency", 0, NULL, option_flag, &plan.shows_latency,
	  "show count, p50, p90, p99 and maximum of the weights" },
	{ "histogram", 0, NULL, option_flag, &plan.shows_histograms, "draw how they are spread" },
	{ "children", 0, NULL, option_flag, &plan.table.limits.by_total,
	  "order by total weight, not by self" },
	{ "top", 0, "N", option_count, &plan.table.limits.top, "print the first N rows" },
	{ "percent-limit", 0, "P", option_percent, &plan.table.limits.least_percent,
	  "leave out rows under P percent" },
	PROFILE_OPTIONS(&plan.choice.wanted, &plan.weigher),
	{ "hide-scheduler", 0, NULL, option_flag, &plan.hides_scheduler,
	  "end waits above schedule(), and calls above the tracer" },
	{ "interval", 0, "TIME", option_length, &plan.interval,
	  "report afresh on each TIME of a live stream" },
	{ "width", 0, "N", option_count, &plan.table.width,
	  "cut names to fit N columns, as on a terminal" },
	{ "header", 0, NULL, option_flag, &plan.shows_header,
	  "start with the machine and its events; -I says more" },
	{ "show-info", 'I', NULL, option_flag, &plan.shows_info },
	SHEET_OPTIONS(&plan.table.format),
	{},
};

static const struct command command = {
	.name = "trace-report",
	.summary = "Print self and total weight, in a table for each event.",
	.options = options,
	.notes = "A FIELD is sym, srcline, dso, comm, pid, cpu, time, host, labels.KEY, one of\n"
		 "the event's own, or another of tracepipe-fields(7). A FILE may be folded text.\n",
	.example = "trace-unwind perf.data | trace-symbolize | trace-report --top 10",
	.output = WRITES_TEXT,
};

static struct error *check_options(void)
{
	const struct row_limits *limits = &plan.table.limits;
	bool has_tree = tree.index != TREE_NONE;

	if (!!callers + !!callees + !!annotated > 1)
		return error_new("give only one of --callers, --callees and --annotate");
	if (annotated && (plan.keys.all.count || limits->top || limits->least_percent > 0))
		return error_new("--annotate shows all of a function; it takes no --sort or limit");
	if (annotated && (has_tree || plan.shows_latency || plan.shows_histograms))
		return error_new("--annotate takes no --tree, --latency or --histogram");
	if (has_tree && plan.keys.all.count && !plan.keys.has_frame)
		return error_new("--tree needs a frame's field in --sort, such as sym");
	if (callees && tree.index == TREE_LEAVES)
		return error_new("--tree=leaves shows callers, so it takes no --callees");
	if (plan.keys.quantum && !plan.keys.time)
		return error_new("--time-quantum needs time or tod in --sort");
	if (plan.shows_latency && plan.shows_histograms && plan.table.format == SHEET_CSV)
		return error_new("--csv has one set of columns; choose --latency or --histogram");
	if ((plan.shows_header || plan.shows_info) && plan.table.format != SHEET_TEXT)
		return error_new("only text has a header; trace-info --json gives the same facts");
	return NULL;
}

static struct error *settle_options(void)
{
	struct row_limits *limits = &plan.table.limits;
	bool has_tree = tree.index != TREE_NONE;

	TRY(check_options());
	if (has_tree)
		plan.view = callers || tree.index == TREE_LEAVES ? VIEW_FROM_LEAVES :
								   VIEW_FROM_ROOT;
	else
		plan.view = callers ? VIEW_CALLERS : callees ? VIEW_CALLEES : VIEW_ALL;
	plan.function = callers ? callers : callees ? callees : annotated;
	plan.annotates = annotated;
	plan.shows_header |= plan.shows_info;
	limits->by_total |= plan.view != VIEW_ALL;
	if (limits->least_percent < 0)
		limits->least_percent = has_tree ? TREE_LEAST_PERCENT : 0;
	if (!plan.keys.quantum)
		plan.keys.quantum = DEFAULT_QUANTUM;
	plan.has_default_keys = !plan.keys.all.count;
	if (!plan.has_default_keys)
		return NULL;
	return sort_keys_parse(&plan.keys, has_tree		 ? "sym" :
					   plan.view == VIEW_ALL ? "comm,dso,sym" :
								   "sym,dso");
}

static void fit_terminal(int fd)
{
	struct winsize size;

	if (plan.table.format != SHEET_TEXT || ioctl(fd, TIOCGWINSZ, &size) != 0)
		return;
	if (!plan.table.width)
		plan.table.width = size.ws_col;
	plan.clears_screen = plan.interval;
	if (plan.interval && !plan.table.limits.top && size.ws_row > LINES_BESIDE_ROWS)
		plan.table.limits.top = size.ws_row - LINES_BESIDE_ROWS;
}

int main(int argc, char **argv)
{
	struct stage stage;

	stage_parse(&stage, &command, argc, argv);
	if (!stage_check(&stage, settle_options()))
		die(stage.error);
	stage_open(&stage, command.output);
	fit_terminal(stage.output.sink.fd);
	report_run(&stage, &plan);
	sort_keys_deinit(&plan.keys);
	weigher_deinit(&plan.weigher);
	event_choice_deinit(&plan.choice);
	return stage_finish(&stage);
}
