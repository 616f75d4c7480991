/* trace-span: time spent waiting or inside a call, as samples. */
#include <inttypes.h>

#include "cmd/common/stage.h"
#include "lib/span/spanner.h"

static struct span_roles roles;

static struct error *option_pair(const char *argument, void *target)
{
	const char *comma = strchr(argument, ',');

	if (!comma || comma == argument || !comma[1])
		return error_new("'%s' is not two events with a comma between", argument);
	vector_push(&((struct span_roles *)target)->given,
		    (struct span_pair){
			    bytes_to_string(bytes_of(argument, (size_t)(comma - argument))),
			    xstrdup(comma + 1) });
	return NULL;
}

static const struct command command = {
	.name = "trace-span",
	.summary = "Turn waits and calls into samples whose period is their time in nanoseconds.",
	.options =
		(const struct option_row[]){
			{ "pair", 0, "ENTRY,EXIT", option_pair, &roles,
			  "pair these two events too" },
			{},
		},
	.notes = "Pairs a switch out with the switch in, NAME with NAME__return, and\n"
		 "sys_enter with sys_exit. Other samples are dropped. To record waits:\n"
		 "  perf record -g -e cs -c 1 --switch-events -o switches.data COMMAND\n",
	.example = "trace-span switches.data | trace-symbolize | trace-flame >off-cpu.svg",
	.output = WRITES_STREAM,
};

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

int main(int argc, char **argv)
{
	struct stage stage;
	struct record record;

	stage_init(&stage, &command, argc, argv);

	struct spanner *spanner = spanner_create(&stage.model, &roles, write_span, &stage);

	while (stage_read(&stage, &record)) {
		spanner_add(spanner, &record);
		if (record.type != RECORD_SAMPLE && record.type != RECORD_SWITCH)
			stage_write(&stage, &record);
	}
	if (stage_is_well(&stage) && stage_check(&stage, span_roles_check(&roles, &stage.model)))
		warn_of_unpaired(&stage.model.notices, spanner_finish(spanner));
	spanner_destroy(spanner);
	span_roles_deinit(&roles);
	return stage_finish(&stage);
}
