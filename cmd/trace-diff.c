/* trace-diff: what grew and what shrank between two sets of runs. */
#include <inttypes.h>
#include <math.h>

#include "cmd/common/profile.h"
#include "cmd/common/tables.h"
#include "formats/table/diff.h"
#include "lib/field/event_name.h"

#define SAMPLES_MIN 100 /* on each side, for a verdict */

static struct stage stage;
static struct profile profile;
static struct comparison comparison;
static struct diff_options options;
static double fail_over = -1;
static uint64_t text_period;

/* Each --base and --new. Its argument joins the operands, so that their order is known. */
struct side_option {
	size_t operand;
	enum side side;
};

static VECTOR(struct side_option) side_options;

static struct error *option_side(const char *argument, void *target)
{
	vector_push(&side_options,
		    (struct side_option){ stage.line.operands.count, *(enum side *)target });
	return option_append(argument, &stage.line.operands);
}

static const struct command command = {
	.name = "trace-diff",
	.operands = "BASE NEW",
	.summary = "Show which functions grew or shrank by more than noise.",
	.options =
		(const struct option_row[]){
			{ "base", 0, "FILE", option_side, &(enum side){ SIDE_BASE },
			  "a run of the base" },
			{ "new", 0, "FILE", option_side, &(enum side){ SIDE_NEW }, "a new run" },
			{ "share", 0, NULL, option_flag, &comparison.shares,
			  "compare shares of each run, not weights" },
			{ "children", 0, NULL, option_flag, &comparison.children,
			  "compare total weights, with what each function calls" },
			{ "fail-over", 0, "PERCENT", option_percent, &fail_over,
			  "exit 1 on growth by that much of the base total" },
			{ "all", 0, NULL, option_flag, &options.all,
			  "list unchanged functions too" },
			{ "period", 0, "N", option_count, &text_period,
			  "what one sample weighs in folded text" },
			PROFILE_OPTIONS(&profile.choice.wanted, &profile.weight),
			SHEET_OPTIONS(&options.format),
			{},
		},
	.notes = "Files are recordings or folded text. With --new, an operand belongs to the "
		 "option\n"
		 "before it. With --base alone, operands are new runs.\n",
	.example = "trace-diff --fail-over 5 --base old?.trace --new new?.trace",
	.output = WRITES_TEXT,
};

static bool has_option(enum side side)
{
	vector_for_each(option, &side_options)
		if (option->side == side)
			return true;
	return false;
}

static enum side side_of(size_t operand)
{
	size_t before = vector_count_up_to(&side_options, .operand, operand);

	if (!side_options.count)
		return operand ? SIDE_NEW : SIDE_BASE;
	if (!before)
		return has_option(SIDE_BASE) ? SIDE_NEW : SIDE_BASE;

	struct side_option last = side_options.items[before - 1];
	bool has_base = has_option(SIDE_BASE) || side_options.items[0].operand > 0;

	if (last.operand == operand || (has_base && has_option(SIDE_NEW)))
		return last.side;
	return last.side == SIDE_BASE ? SIDE_NEW : SIDE_BASE; /* no option names the other side */
}

/* Puts the base's files before the new ones, and returns how many they are. */
static size_t sort_inputs(struct string_list *operands)
{
	struct string_list sorted = {};
	size_t ends[SIDE_COUNT];

	if (!side_options.count && operands->count != 2)
		die(error_new("give BASE and NEW, or --base FILE... --new FILE...; see --help"));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		size_t start = sorted.count;

		for (size_t i = 0; i < operands->count; i++)
			if (side_of(i) == side)
				vector_push(&sorted, operands->items[i]);
		if (sorted.count == start)
			vector_push(&sorted, "-");
		ends[side] = sorted.count;
	}
	vector_deinit(operands);
	vector_deinit(&side_options);
	*operands = sorted;
	return ends[SIDE_BASE];
}

/* With --event, a run on a hybrid CPU has the event of whichever kind of core it started on. */
static bool are_alike(const struct event *a, const struct event *b)
{
	if (profile.choice.wanted)
		return !strcmp(event_name_on_any_core(a->name), event_name_on_any_core(b->name));
	return !strcmp(a->name, b->name);
}

static struct error *add_run(size_t base_runs, const struct event **first_event)
{
	const struct profile_input *input = &profile.input;
	const char *path = stage.line.operands.items[stage.inputs_opened - 1];
	double weight = comparison_weigh(&profile.tree), period = (double)text_period;

	if (!input->is_text)
		TRY(error_wrap(event_choice_check(&profile.choice), "%s", path));
	if (weight <= 0)
		return error_new("%s: has no samples to compare", path);
	if (!*first_event)
		*first_event = input->event;
	if (input->event && !are_alike(input->event, *first_event))
		return error_new("%s: has the event %s, which cannot be compared with %s", path,
				 input->event->name, (*first_event)->name);
	if (!input->is_text)
		period = input->squares / weight;
	else if (!text_period)
		period = comparison_guess_period(&profile.tree);
	comparison_add_run(&comparison, stage.inputs_opened <= base_runs ? SIDE_BASE : SIDE_NEW,
			   &profile.tree, period);
	return NULL;
}

static bool is_over(const struct comparison_row *row)
{
	return comparison_grew(row) &&
	       weight_percent(row->change, comparison.total.mean[SIDE_BASE]) > fail_over;
}

/* The row that needs the most runs, which is an unsure one if there are any. */
static const struct comparison_row *least_sure_row(void)
{
	const struct comparison_row *worst = &comparison.total;

	vector_for_each(row, &comparison.rows)
		if (row->runs_needed > worst->runs_needed)
			worst = row;
	return worst;
}

/* Sets whether the gate fails. */
static struct error *judge(bool *fails)
{
	double fewest = fmin(comparison.samples[SIDE_BASE], comparison.samples[SIDE_NEW]);
	const struct comparison_row *worst = least_sure_row();
	bool over = is_over(&comparison.total);

	vector_for_each(row, &comparison.rows)
		over |= is_over(row);
	if (fewest < SAMPLES_MIN ||
	    (!over && fail_over > 0 && 100 * comparison_resolution(&comparison) > fail_over))
		return error_new("too few samples (%.0f and %.0f) to tell a change of %g%%; record "
				 "for longer, at a higher rate, or more runs",
				 comparison.samples[SIDE_BASE], comparison.samples[SIDE_NEW],
				 fail_over);
	if (over && !comparison_shows_spread(&comparison))
		notices_raise(&stage.model.notices, NOTICE_WARNING, "--fail-over",
			      "one run a side cannot show how much runs differ, so this may be a "
			      "false alarm; give 3 or more a side");
	if (!over && worst->verdict == VERDICT_UNSURE)
		notices_raise(&stage.model.notices, NOTICE_WARNING, "--fail-over",
			      "cannot tell a change of %g%% from noise of %.1f%%; %s %" PRIu32
			      " runs a side would",
			      fail_over,
			      weight_percent(worst->bound, comparison.total.mean[SIDE_BASE]),
			      worst->runs_needed < RUNS_NEEDED_MAX ? "about" : "only more than",
			      worst->runs_needed);
	*fails = over || (stage.line.strict && worst->verdict == VERDICT_UNSURE);
	return NULL;
}

int main(int argc, char **argv)
{
	const struct event *event = NULL;
	bool fails = false;

	stage_parse(&stage, &command, argc, argv);

	size_t base_runs = sort_inputs(&stage.line.operands);

	comparison.threshold = fmax(fail_over, 0);
	stage_open(&stage, command.output);
	while (profile_read_input(&profile, &stage) &&
	       stage_check(&stage, add_run(base_runs, &event)))
		profile_clear(&profile);
	if (stage_is_well(&stage))
		comparison_finish(&comparison);
	if (stage_is_well(&stage) && (fail_over < 0 || stage_check(&stage, judge(&fails)))) {
		options.unit = profile_unit(&profile);
		diff_put(stage_text(&stage), &comparison, &options);
	}
	comparison_deinit(&comparison);
	profile_deinit(&profile);

	/* The table is wanted most when the gate fails, so the stage is left to keep it. */
	enum exit_status status = stage_finish(&stage);

	return status == EXIT_DONE && fails ? EXIT_NO : (int)status;
}
