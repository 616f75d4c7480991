/* trace-diff: what grew and what shrank between two sets of runs. */
#include <math.h>

#include "cmd/common/profile.h"
#include "cmd/common/tables.h"
#include "formats/table/diff.h"

#define SAMPLES_MIN 100 /* on each side, for a verdict */

static struct profile profile = { .weight.names = profile_weights };
static struct comparison comparison;
static struct diff_options options;
static struct string_list paths[SIDE_COUNT];
static double fail_over = -1;
static uint64_t text_period;

static const struct command command = {
	.name = "trace-diff",
	.operands = "BASE NEW",
	.summary = "Show which functions grew or shrank by more than noise.",
	.options =
		(const struct option_row[]){
			{ "base", 0, "FILE", option_append, &paths[SIDE_BASE],
			  "one run of the base; repeat it for more" },
			{ "new", 0, "FILE", option_append, &paths[SIDE_NEW],
			  "one new run, likewise" },
			{ "share", 0, NULL, option_flag, &comparison.shares,
			  "compare shares of each run, not weights" },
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
	.notes = "Files are recordings or folded text. After --base, all operands are new runs.\n",
	.example = "trace-diff --fail-over 5 --base a.trace --base b.trace c.trace d.trace",
	.output = WRITES_TEXT,
};

/* Makes the operands the base's files, followed by the new ones. */
static void settle_inputs(struct command_line *line)
{
	struct string_list *operands = &line->operands, *base = &paths[SIDE_BASE];
	bool only_default = operands->count == 1 && !strcmp(operands->items[0], "-");

	if (!base->count && !paths[SIDE_NEW].count && operands->count != 2)
		die(error_new(
			"give BASE and NEW, or --base FILE for each run of the base; see --help"));
	if (only_default && base->count && paths[SIDE_NEW].count)
		operands->count = 0;
	if (!base->count && !paths[SIDE_NEW].count)
		vector_push(&paths[SIDE_NEW], vector_pop(operands));

	struct string_list *side = base->count ? &paths[SIDE_NEW] : base;

	vector_for_each(path, operands)
		vector_push(side, *path);
	operands->count = 0;
	for (enum side each = 0; each < SIDE_COUNT; each++)
		vector_for_each(path, &paths[each])
			vector_push(operands, *path);
}

static struct error *add_run(struct stage *stage, const struct event **first_event)
{
	const struct profile_input *input = &profile.input;
	const char *path = stage->line.operands.items[stage->inputs_opened - 1];
	double weight = comparison_weigh(&profile.tree), period = (double)text_period;

	if (!input->is_text)
		TRY(error_wrap(event_choice_check(&profile.choice, &stage->model), "%s", path));
	if (weight <= 0)
		return error_new("%s: has no samples to compare", path);
	if (!*first_event)
		*first_event = input->event;
	if (input->event && strcmp(input->event->name, (*first_event)->name) != 0)
		return error_new("%s: has the event %s, which cannot be compared with %s", path,
				 input->event->name, (*first_event)->name);
	if (!input->is_text)
		period = input->squares / weight;
	else if (!text_period)
		period = comparison_guess_period(&profile.tree);
	comparison_add_run(&comparison,
			   stage->inputs_opened <= paths[SIDE_BASE].count ? SIDE_BASE : SIDE_NEW,
			   &profile.tree, period);
	return NULL;
}

static bool is_over(const struct comparison_row *row)
{
	return comparison_grew(row) &&
	       weight_percent(row->change, comparison.total.mean[SIDE_BASE]) > fail_over;
}

static struct error *judge(struct stage *stage)
{
	double fewest = fmin(comparison.samples[SIDE_BASE], comparison.samples[SIDE_NEW]);
	bool over = is_over(&comparison.total);

	vector_for_each(row, &comparison.rows)
		over |= is_over(row);
	if (fewest < SAMPLES_MIN ||
	    (!over && fail_over > 0 && 100 * comparison_resolution(&comparison) > fail_over))
		return error_new("too few samples (%.0f and %.0f) to tell a change of %g%%; record "
				 "for longer, at a higher rate, or more runs",
				 comparison.samples[SIDE_BASE], comparison.samples[SIDE_NEW],
				 fail_over);
	stage->answer_is_no = over;
	return NULL;
}

int main(int argc, char **argv)
{
	struct stage stage;
	const struct event *event = NULL;

	stage_parse(&stage, &command, argc, argv);
	settle_inputs(&stage.line);
	stage_open(&stage, command.output);
	while (profile_read_input(&profile, &stage) && stage_check(&stage, add_run(&stage, &event)))
		profile_clear(&profile);
	if (stage_is_well(&stage))
		comparison_finish(&comparison);
	if (stage_is_well(&stage) && (fail_over < 0 || stage_check(&stage, judge(&stage)))) {
		options.unit = profile_unit(&profile);
		diff_put(stage_text(&stage), &comparison, &options);
	}
	comparison_deinit(&comparison);
	profile_deinit(&profile);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		vector_deinit(&paths[side]);
	return stage_finish(&stage);
}
