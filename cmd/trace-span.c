/* trace-span: time spent waiting or inside a call, as samples. */
#include <inttypes.h>

#include "cmd/common/stage.h"
#include "lib/base/text.h"
#include "lib/span/spanner.h"

static struct span_plan plan;

/* The second is empty if there is no comma. */
static void split_at_comma(const char *text, struct bytes *first, struct bytes *second)
{
	size_t size = strcspn(text, ",");

	*first = bytes_of(text, size);
	*second = bytes_of_string(text + size + (text[size] == ','));
}

static struct error *option_pair(const char *argument, void *target)
{
	struct bytes entry, exit;

	split_at_comma(argument, &entry, &exit);
	if (!entry.size || !exit.size)
		return error_new("'%s' is not two events with a comma between", argument);
	span_roles_add_pair(target, entry, exit);
	return NULL;
}

static struct error *option_key(const char *argument, void *target)
{
	struct bytes opening, closing;

	if (plan.roles.pairs_by_key)
		return error_new("given twice; all pairs have one key");
	plan.roles.pairs_by_key = true;
	split_at_comma(argument, &opening, &closing);
	TRY(field_parse_loosely(&plan.opening_key, text_trim(opening)));
	return field_parse_loosely(&plan.closing_key, text_trim(closing.size ? closing : opening));
}

static struct error *option_inside(const char *argument, void *target)
{
	plan.keeps_inside = true;
	plan.roles.enclosing = argument;
	return NULL;
}

static const struct option_row options[] = {
	{ "waits", 0, NULL, option_flag, &plan.drops_calls, "write only waits" },
	{ "calls", 0, NULL, option_flag, &plan.drops_waits, "write only calls" },
	{ "pair", 0, "ENTRY,EXIT", option_pair, &plan.roles, "pair these two events too" },
	{ "key", 0, "FIELD[,FIELD]", option_key, NULL,
	  "pair those by a value, across threads, and nothing else" },
	{ "unclosed", 0, NULL, option_flag, &plan.keeps_unclosed, "also keep what never closed" },
	{ "only-unclosed", 0, NULL, option_flag, &plan.drops_closed, "keep only that" },
	{ "inside", 0, "[EVENT]", option_inside, NULL,
	  "write the samples and waits inside spans, with span.FIELDs" },
	{ "wakers", 0, NULL, option_flag, &plan.joins_wakers,
	  "continue the stack of a wait with that of its waker" },
	{},
};

static const struct command command = {
	.name = "trace-span",
	.summary = "Turn waits and calls into samples whose period is their time in nanoseconds.",
	.options = options,
	.notes =
		"Pairs a switch out with the switch in, NAME with NAME__return, and\n"
		"sys_enter with sys_exit. Other samples are dropped. To record waits:\n"
		"  perf record -g -e cs -c 1 --switch-events -o switches.data COMMAND\n"
		"With sched:sched_waking too, a wait has blocked_ns, runqueue_ns and waker_comm.\n",
	.example = "trace-span switches.data | trace-symbolize | trace-flame >off-cpu.svg",
	.output = WRITES_STREAM,
};

static struct error *settle_options(void)
{
	if (plan.roles.pairs_by_key && !plan.roles.given.count)
		return error_new("--key needs --pair, to say which event opens and which closes");
	if (plan.drops_calls && (plan.drops_waits || plan.roles.given.count || plan.keeps_inside))
		return error_new("--waits takes no --calls, --pair or --inside");
	plan.drops_waits |= plan.roles.pairs_by_key && !plan.keeps_inside;
	if (plan.drops_waits && plan.joins_wakers)
		return error_new("--wakers is about waits, which --calls and --key leave out");
	plan.keeps_unclosed |= plan.drops_closed;
	return NULL;
}

static void write_span(void *stage, const struct record *span)
{
	stage_write(stage, span);
}

static void warn_of_unpaired(struct notices *notices, struct span_counts counts)
{
	if (counts.unclosed || counts.unopened)
		notices_raise(notices, NOTICE_WARNING, "spans",
			      "%" PRIu64 " unpaired: %" PRIu64 " with no end, %" PRIu64
			      " with no start%s",
			      counts.unclosed + counts.unopened, counts.unclosed, counts.unopened,
			      counts.lacks_switch_ins ? "; record with --switch-events" : "");
	else if (!counts.spans)
		notices_raise(notices, NOTICE_WARNING, "spans",
			      "nothing to pair; record with --switch-events, or with a probe on "
			      "a function and one on its return");
}

static struct error *judge(struct notices *notices, struct span_counts counts)
{
	if (plan.joins_wakers && !counts.has_wakeups)
		return error_new("--wakers needs wake-ups; record sched:sched_waking too");
	if (counts.lacks_unwinding)
		return error_new(
			"--wakers needs whole stacks; put trace-unwind before this command");
	warn_of_unpaired(notices, counts);
	if (counts.unwoken)
		notices_raise(notices, NOTICE_WARNING, "waits",
			      "%" PRIu64
			      " have no wake-up, and so no runqueue_ns; only a recording "
			      "of all CPUs sees those by interrupts and other processes",
			      counts.unwoken);
	if (plan.keeps_inside && counts.spans && !counts.enclosing)
		notices_raise(notices, NOTICE_WARNING, "--inside",
			      "there is no call to be inside of; probe a function and its return");
	if (counts.unheld)
		notices_raise(notices, NOTICE_WARNING, "--inside",
			      "%" PRIu64
			      " samples were dropped, as the open spans held too many; put "
			      "trace-unwind first, or name a shorter call",
			      counts.unheld);
	return NULL;
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct record record;
	struct span_counts counts;

	stage_parse(&stage, &command, argc, argv);
	if (!stage_check(&stage, settle_options()))
		die(stage.error);
	stage_open(&stage, command.output);

	struct spanner *spanner = spanner_create(&stage.model, &plan, write_span, &stage);

	while (stage_read(&stage, &record)) {
		spanner_add(spanner, &record);
		if (record.type != RECORD_SAMPLE && record.type != RECORD_SWITCH)
			stage_write(&stage, &record);
	}
	if (stage_is_well(&stage) && stage_check(&stage, spanner_finish(spanner, &counts)))
		stage_check(&stage, judge(&stage.model.notices, counts));
	spanner_destroy(spanner);
	span_plan_deinit(&plan);
	return stage_finish(&stage);
}
