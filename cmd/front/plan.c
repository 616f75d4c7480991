/* Decides which steps a pipeline needs. */
#include "cmd/front/plan.h"

#include <linux/perf_event.h>
#include <sys/stat.h>

#include "cmd/common/message.h"
#include "formats/input.h"
#include "formats/perf/layout.h"
#include "lib/model/stack.h"

#define DEFAULT_RECORDING "perf.data"

static bool has_dumps(const struct model *model)
{
	vector_for_each(event, &model->events)
		if ((*event)->attr.sample_type & PERF_SAMPLE_STACK_USER)
			return true;
	return false;
}

/* Whatever is wrong with the contents, the first step will say. */
static void look_at_start(struct step *steps, struct input *input)
{
	struct error *error;
	struct record record;
	bool has_trace = false, is_decoded = false, is_recording = false;

	/* Folded text would be read whole for its first record, and comes with its names. */
	error_free(input_is_recording(input, &is_recording));
	if (!is_recording)
		return;
	while (!(error = input_read(input, &record)) && record.type != RECORD_END &&
	       record.type != RECORD_SAMPLE && record.type != RECORD_AUX_DATA) {
		has_trace |= record.type == RECORD_PERF &&
			     record.perf.kind == PERF_TOOL_AUXTRACE_INFO;
		is_decoded |= record.type == RECORD_COMMAND &&
			      bytes_start_with(record.command.arguments,
					       steps[STEP_DECODE].program);
	}
	if (error || record.type == RECORD_END) {
		error_free(error);
		return;
	}

	bool is_perf = input->format == INPUT_PERF;
	const struct sample *sample = record.type == RECORD_SAMPLE ? &record.sample : NULL;
	frame_id leaf = sample ? sample_leaf(input->model, sample) : 0;

	if (input->format == INPUT_SCRIPT)
		return; /* it comes with its names too */
	steps[STEP_DECODE].is_used |= !sample || (has_trace && !is_decoded);
	steps[STEP_UNWIND].is_used |= sample && has_dumps(input->model) &&
				      (sample_needs_unwinding(sample) || is_perf);
	steps[STEP_NAME].is_used |= model_frame_location(input->model, leaf)->names.level ==
					    NAMES_NONE &&
				    (leaf || is_perf);
}

static struct error *plan_for_file(struct step *steps, const char *path)
{
	struct stat status = {};

	if (strcmp(path, "-") != 0 && stat(path, &status))
		return error_errno("%s: cannot open", path);
	/* A pipe can be read only once. */
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
		steps[STEP_UNWIND].is_used = true;
		return NULL;
	}

	struct model model;
	struct input input;

	model_init(&model);

	struct error *error = input_open(&input, &model, path, (struct wait_hook){});

	if (!error)
		look_at_start(steps, &input);
	input_deinit(&input);
	model_deinit(&model);
	return error;
}

static struct error *choose_default_file(struct pipeline *pipeline)
{
	struct stat recording, stream;
	bool has_recording = !stat(DEFAULT_RECORDING, &recording);
	bool has_stream = !stat(DEFAULT_STREAM, &stream);

	if (!has_recording && !has_stream)
		return error_new("there is no " DEFAULT_RECORDING " here: name a FILE, or record "
				 "with -p PID or -- COMMAND");
	if (has_recording && has_stream && stream.st_mtime > recording.st_mtime &&
	    !pipeline_has_option(pipeline, "quiet"))
		message("warning: reading " DEFAULT_RECORDING ", though " DEFAULT_STREAM
			" is newer; name the one that you want");
	vector_push(&pipeline->files, has_recording ? DEFAULT_RECORDING : DEFAULT_STREAM);
	return NULL;
}

static struct error *plan_reading(struct pipeline *pipeline)
{
	if (!pipeline->files.count)
		TRY(choose_default_file(pipeline));
	vector_for_each(path, &pipeline->files)
		TRY(plan_for_file(pipeline->steps, *path));
	return NULL;
}

static bool mentions(const struct step *step, const char *text)
{
	vector_for_each(argument, &step->arguments)
		if (strstr(*argument, text))
			return true;
	return false;
}

/* Whole stacks from the kernel if the user may have them, and else from dumps. */
static const char *best_call_graph(void)
{
	AUTO_BUFFER struct buffer reason = {};

	return step_ask("trace-record",
			(const char *[]){ "--dry-run", "--call-graph", "bpf", "--", "true", NULL },
			&reason) ?
		       "bpf" :
		       "dwarf,16384";
}

static void plan_recording(struct pipeline *pipeline)
{
	struct step *steps = pipeline->steps, *recorder = &steps[STEP_RECORD];

	recorder->is_used = steps[STEP_NAME].is_used = true;
	steps[STEP_DECODE].is_used = mentions(recorder, "intel_pt/") ||
				     mentions(recorder, "cs_etm/") || mentions(recorder, "arm_spe");
	if (!steps[STEP_DECODE].is_used && !pipeline_has_option(pipeline, "call-graph") &&
	    !pipeline_has_option(pipeline, "call-chains")) {
		step_add(recorder, "--call-graph");
		step_add(recorder, best_call_graph());
	}
	steps[STEP_UNWIND].is_used = mentions(recorder, "dwarf") || mentions(recorder, "bpf");
}

static void add_all(struct step *step, const struct string_list *words)
{
	vector_for_each(word, words)
		step_add(step, *word);
}

struct error *pipeline_plan(struct pipeline *pipeline)
{
	struct step *steps = pipeline->steps, *first = steps;

	if (pipeline->is_live)
		plan_recording(pipeline);
	else
		TRY(plan_reading(pipeline));
	steps[STEP_LAST].is_used = true;
	for (enum step_role role = 0; role < STEP_COUNT; role++)
		steps[role].is_used |= steps[role].arguments.count > 0;
	steps[STEP_NAME].is_used |= steps[STEP_DECODE].is_used || steps[STEP_UNWIND].is_used;

	for (enum step_role role = 0; role < STEP_COUNT; role++) {
		add_all(&steps[role], &pipeline->general_options);
		if (role != STEP_RECORD)
			add_all(&steps[role], &pipeline->search_options);
	}
	while (!first->is_used)
		first++;
	add_all(first, &pipeline->files);
	if (pipeline->command)
		step_add(first, "--");
	for (char **word = pipeline->command; word && *word; word++)
		step_add(first, *word);
	return NULL;
}
