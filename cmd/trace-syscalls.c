/* trace-syscalls: a line for each system call, or a summary. */
#include "cmd/common/stage.h"
#include "formats/syscalls/log.h"
#include "formats/syscalls/summary.h"
#include "lib/base/duration.h"
#include "lib/syscalls/pairing.h"
#include "lib/syscalls/selection.h"

static struct syscall_selection selection;
static uint64_t least_duration;
static bool only_failures, wants_summary, wants_json;

static struct error *parse_selection(const char *argument, void *target)
{
	return syscall_selection_parse(target, argument);
}

static struct error *parse_milliseconds(const char *argument, void *target)
{
	return duration_parse(bytes_of_string(argument), NSEC_PER_SEC / 1000, target) ?
		       NULL :
		       error_new("'%s' is not a time, such as 250us or 1.5ms", argument);
}

static const struct command command = {
	.name = "trace-syscalls",
	.summary = "Print a line for each system call, or a summary of them.",
	.options =
		(const struct option_row[]){
			{ "event", 'e', "LIST", parse_selection, &selection,
			  "only these: openat,read*,%network or !futex" },
			{ "duration", 0, "TIME", parse_milliseconds, &least_duration,
			  "only calls that took this long; in ms, or as 50us" },
			{ "failure", 0, NULL, option_flag, &only_failures,
			  "only calls that failed" },
			{ "summary", 's', NULL, option_flag, &wants_summary,
			  "count, errors, total and percentiles of each call" },
			{ "json", 0, NULL, option_flag, &wants_json, "JSON Lines" },
			{},
		},
	.example = "trace-record --syscalls -- ls | trace-syscalls -e %file",
	.output = WRITES_TEXT,
};

struct verdict {
	const struct syscall *syscall;
	bool is_selected;
};

struct listing {
	struct buffer *out;
	struct syscall_summary summary;
	TABLE(struct verdict) verdicts;
};

static bool is_selected(struct listing *listing, const struct syscall *syscall)
{
	uint32_t known = listing->verdicts.count, row = table_intern(&listing->verdicts, &syscall);

	if (row > known)
		listing->verdicts.rows[row].is_selected = syscall_selection_has(&selection,
										syscall);
	return listing->verdicts.rows[row].is_selected;
}

static void take_call(void *context, const struct syscall_call *call)
{
	struct listing *listing = context;

	if (call->duration < least_duration || (only_failures && !syscall_errno(call)) ||
	    !is_selected(listing, call->syscall))
		return;
	if (wants_summary)
		syscall_summary_add(&listing->summary, call);
	else if (wants_json)
		syscall_print_json(listing->out, call);
	else
		syscall_print_text(listing->out, call);
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct record record;

	stage_init(&stage, &command, argc, argv);

	struct listing listing = { .out = stage_text(&stage) };
	struct syscall_pairing *pairing = syscall_pairing_create(&stage.model, take_call, &listing);

	while (stage_read(&stage, &record))
		syscall_pairing_add(pairing, &record);
	syscall_pairing_flush(pairing);
	if (!syscall_pairing_has_events(pairing))
		stage_check(&stage,
			    error_new("the input has no system calls: record with trace-record "
				      "--syscalls, or perf record -e 'raw_syscalls:*'"));
	if (wants_summary && stage_is_well(&stage))
		syscall_summary_put(&listing.summary, wants_json ? SHEET_JSON : SHEET_TEXT,
				    listing.out);
	syscall_pairing_destroy(pairing);
	syscall_summary_deinit(&listing.summary);
	table_deinit(&listing.verdicts);
	syscall_selection_deinit(&selection);
	return stage_finish(&stage);
}
