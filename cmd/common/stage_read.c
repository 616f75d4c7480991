/* A stage's one loop of reading and resetting, and its usual source: the inputs in turn. */
#include <unistd.h>

#include "cmd/common/signals.h"
#include "cmd/common/stage.h"
#include "lib/base/duration.h"

#define PROGRESS_RECORDS 1024
#define PROGRESS_INTERVAL (NSEC_PER_SEC / 10)

void stage_declare(struct stage *stage, struct input_needs needs)
{
	assert(!stage->records_read && !stage->inputs_opened);
	stage->needs = needs;
	stage->model.unneeded = needs.unneeded;
}

/* Only the stage that reads a file knows how far it is, so a pipeline shows one bar. */
static void show_progress(struct stage *stage)
{
	const struct source *source = &stage->input.source;
	uint64_t now = duration_now();

	if (now - stage->start_time < NSEC_PER_SEC ||
	    now - stage->last_progress < PROGRESS_INTERVAL)
		return;
	stage->last_progress = now;
	if (source->map.size && !stage->line.quiet && isatty(STDERR_FILENO) &&
	    tcgetpgrp(STDERR_FILENO) == getpgrp() &&
	    !(stage->output.sink.flushed && isatty(stage->output.sink.fd)))
		message_progress((double)source->offset / (double)source->map.size);
}

static void flush_before_wait(void *stage)
{
	stage_flush(stage);
}

bool stage_open_input(struct stage *stage, struct input *input, const char *path)
{
	if (!stage_check(stage, input_open(input, &stage->model, path,
					   (struct wait_hook){ flush_before_wait, stage })))
		return false;
	if (input_is_pipe(input))
		signals_outlive_interrupt();
	return true;
}

void stage_close_input(struct stage *stage)
{
	if (stage->input_is_open)
		input_deinit(&stage->input);
	stage->input_is_open = false;
	message_progress(-1);
}

bool stage_salvage(struct stage *stage, const struct input *input, struct error *error)
{
	if (!stage->needs.salvages || error->kind == ERROR_FAILED)
		return stage_check(stage, error);
	notices_raise(&stage->model.notices, NOTICE_SALVAGED, input->name, "salvaged up to %s",
		      error->cause);
	error_free(error);
	return true;
}

static bool has_more_inputs(const struct stage *stage)
{
	return stage->inputs_opened < stage->line.operands.count;
}

bool stage_open_next_input(struct stage *stage)
{
	stage->input_is_open = has_more_inputs(stage);
	return stage->input_is_open &&
	       stage_open_input(stage, &stage->input,
				stage->line.operands.items[stage->inputs_opened++]);
}

static bool read_in_turn(void *context, struct record *record)
{
	struct stage *stage = context;

	if (unlikely(!stage->input_is_open) && !stage_open_next_input(stage))
		return false;

	struct error *error = input_read(&stage->input, record);

	if (likely(!error && record->type != RECORD_END))
		return true;
	if (error && !stage_salvage(stage, &stage->input, error))
		return false;
	stage_close_input(stage);
	*record = (struct record){ .type = RECORD_SEGMENT };
	return has_more_inputs(stage);
}

struct record_source stage_inputs_in_turn(struct stage *stage)
{
	return (struct record_source){ .next = read_in_turn, .context = stage };
}

static void reset(struct stage *stage)
{
	if (stage->source.keep)
		stage->source.keep(stage->source.context);
	model_reset(&stage->model);
	stage->reset_is_due = false;
}

bool stage_read(struct stage *stage, struct record *record)
{
	struct model *model = &stage->model;

	sink_poll(&stage->output.sink);
	if (unlikely(!stage_is_well(stage)))
		return false;
	if (unlikely(stage->reset_is_due)) {
		reset(stage);
	} else if (unlikely(model_is_full(model))) {
		*record = (struct record){ .type = RECORD_RESET };
		return stage->reset_is_due = true;
	}
	if (unlikely(model->closed.count)) {
		*record = (struct record){ .type = RECORD_MACHINE_END,
					   .machine = vector_pop(&model->closed) };
		model_apply(model, record);
		return true;
	}
	if (!stage->source.next(stage->source.context, record)) {
		model->closed.count = 0; /* the end of the input says as much */
		return false;
	}
	assert(record->type != RECORD_END);
	assert(record->type != RECORD_SAMPLE || (record->event && record->machine));
	if (unlikely(record->type == RECORD_COMMAND) && stage->replaces_with_answer)
		stage_spare_earlier_inputs(stage, &record->command);
	stage->reset_is_due = record->type == RECORD_RESET;
	stage->samples_read += record->type == RECORD_SAMPLE;
	if (unlikely(++stage->records_read % PROGRESS_RECORDS == 0))
		show_progress(stage);
	return true;
}
