/* trace-filter: keeps or drops samples by expression, address range or plugin; trims stacks. */
#include "cmd/common/dlfilter.h"
#include "cmd/filter/selection.h"
#include "lib/filter/scheduler.h"
#include "lib/filter/trimmer.h"
#include "lib/model/chain.h"

static struct selection selection;
static struct trim_plan plan;
static struct dlfilter dlfilter;
static struct string_list frame_expressions;
static struct scheduler_hider hider;
static bool invert, hides_scheduler;
static const char *rest_path;
static uint64_t limit = UINT64_MAX;

static struct error *option_pattern(const char *argument, void *target)
{
	if (*(regex_t **)target)
		return error_new("given twice; join the patterns with |");
	return pattern_compile(argument, target);
}

static const struct option_row options[] = {
	{ "expression", 'e', "EXPR", option_append, &selection.expressions,
	  "keep the samples for which EXPR holds" },
	{ "file", 'f', "FILE", option_append, &selection.files, "read an expression from FILE" },
	{ "comms", 0, "LIST", option_list, &selection.lists[SHORT_COMMS],
	  "as in perf; also --pid --tid --cpu --dsos --symbols" },
	{ "pid", 0, "LIST", option_list, &selection.lists[SHORT_PID] },
	{ "tid", 0, "LIST", option_list, &selection.lists[SHORT_TID] },
	{ "cpu", 'C', "LIST", option_list, &selection.lists[SHORT_CPU] },
	{ "dsos", 0, "LIST", option_list, &selection.lists[SHORT_DSOS] },
	{ "symbols", 0, "LIST", option_list, &selection.lists[SHORT_SYMBOLS] },
	{ "filter-pids", 0, "LIST", option_list, &selection.lists[SHORT_FILTER_PIDS],
	  "drop these processes" },
	{ "time", 0, "FROM,TO", option_windows, &selection.windows,
	  "keep 1657.2,1658 or +1s,+2s or 14:30,14:35 or 10%/2" },
	{ "addr-filter", 0, "FILTER", option_addresses, &selection.addresses,
	  "keep address ranges: 'filter main @ a.out'" },
	DLFILTER_OPTIONS(dlfilter),
	{ "invert", 0, NULL, option_flag, &invert, "keep what the options above would drop" },
	{ "hide", 0, "REGEX", option_pattern, &plan.hide, "take matching functions out of stacks" },
	{ "keep-frames", 0, "EXPR", option_append, &frame_expressions,
	  "take out all others: 'language == python'" },
	{ "hide-scheduler", 0, NULL, option_flag, &hides_scheduler,
	  "end waits above schedule(), and calls above the tracer" },
	{ "show-from", 0, "REGEX", option_pattern, &plan.show_from,
	  "start stacks at the outermost match" },
	{ "prune-from", 0, "REGEX", option_pattern, &plan.prune_from,
	  "end stacks at the innermost match" },
	{ "collapse-recursion", 0, NULL, option_flag, &plan.collapse_recursion,
	  "show a function that calls itself once" },
	{ "rest", 0, "FILE", option_string, &rest_path, "write the dropped samples to FILE", true },
	{ "limit", 0, "N", option_count, &limit, "stop after keeping N samples" },
	{},
};

static const struct command command = {
	.name = "trace-filter",
	.summary = "Keep or drop samples by expression, address range or plugin; trim stacks.",
	.options = options,
	.notes = "\nFields:    comm pid tid cpu event time tod period ip addr sym dso file line "
		 "stack\n"
		 "           host labels.KEY fields.NAME, and more in tracepipe-fields(7)\n"
		 "Operators: == != < <= > >= & ~ (glob) =~ (regex) in (a, b) && || ! ( )\n",
	.example = "trace-symbolize perf.data | trace-filter -e 'stack ~ \"malloc*\"' | trace-fold",
	.output = WRITES_STREAM,
};

/* Whether a sample is kept. If so, its stack has been trimmed. */
static bool sift(struct stage *stage, struct trimmer *trimmer, struct record *record)
{
	bool keep = false;
	struct error *error = selection_test(&selection, record, &keep);

	if (unlikely(error))
		return stage_check(stage, error);
	keep = dlfilter_keeps(&dlfilter, stage, record, keep) != invert;
	if (keep && hides_scheduler)
		scheduler_hide(&hider, &stage->model, record);
	if (keep && trimmer)
		stage_check(stage, trimmer_apply(trimmer, &record->sample, &keep));
	return keep;
}

static void run(struct stage *stage, struct trimmer *trimmer)
{
	bool reads_stacks = trimmer || hides_scheduler ||
			    expression_reads_stacks(selection.expression);
	struct stack_builder builder = {};
	struct record record;

	stage_declare(stage, (struct input_needs){ .unneeded = reads_stacks || rest_path ?
								       0 :
								       NEED_EVERY_STACK });
	/* The rest has all that is not kept, so with one, the limit does not end the reading. */
	while ((stage->samples_written < limit || rest_path) && stage_read(stage, &record)) {
		bool is_sample = record.type == RECORD_SAMPLE;
		bool keep = !is_sample ||
			    (stage->samples_written < limit && sift(stage, trimmer, &record));

		if (unlikely(!stage_is_well(stage)))
			break;
		if (unlikely(record.type == RECORD_SEGMENT))
			selection.has_start = false;
		if (is_sample && reads_stacks)
			stage->completeness.lacks_unwinding |=
				sample_needs_unwinding(&record.sample);
		if (is_sample && keep)
			chain_catch_up(&stage->model, &builder, &record);
		if (keep)
			stage_write(stage, &record);
		if (rest_path && (!is_sample || !keep))
			stage_write_rest(stage, &record);
	}
	stack_builder_deinit(&builder);
}

static void compile_frame_expressions(struct model *model)
{
	if (!frame_expressions.count)
		return;
	plan.keep = expression_create(model);
	vector_for_each(text, &frame_expressions)
		require_expression(plan.keep, "--keep-frames", bytes_of_string(*text));
	vector_deinit(&frame_expressions);

	struct error *error = expression_check_of_frames(plan.keep);

	if (error)
		die(error_wrap(error, "--keep-frames"));
}

int main(int argc, char **argv)
{
	struct stage stage;

	stage_parse(&stage, &command, argc, argv);
	dlfilter_check_options(&dlfilter);
	selection_compile(&selection, &stage);
	compile_frame_expressions(&stage.model);
	stage_open(&stage, WRITES_STREAM);
	if (rest_path)
		stage_open_rest(&stage, rest_path);
	dlfilter_start(&dlfilter, &stage);

	struct trimmer *trimmer = trim_is_planned(&plan) ? trimmer_create(&stage.model, &plan) :
							   NULL;

	run(&stage, trimmer);
	trimmer_destroy(trimmer);
	scheduler_hider_deinit(&hider);
	expression_destroy(plan.keep);
	pattern_destroy(plan.hide);
	pattern_destroy(plan.show_from);
	pattern_destroy(plan.prune_from);
	selection_finish(&selection, &stage);
	dlfilter_stop(&dlfilter, &stage);
	return stage_finish(&stage);
}
