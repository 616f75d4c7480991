/* A stage's outputs, and the records of its own that go into a stream. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/common/stage.h"

mode_t stage_allowed_mode(const struct stage *stage)
{
	return stage->command->is_source ? S_IRUSR | S_IWUSR :
					   output_allowed_mode(&stage->line.operands);
}

/* A recording may be filtered in place. Any other output would destroy what it is made from. */
static struct error *open_output(struct stage *stage, struct output *output, const char *path,
				 enum command_output kind)
{
	const struct command_line *line = &stage->line;

	if (kind != WRITES_STREAM && kind != WRITES_PERF_DATA && !stage->command->is_source)
		TRY(output_spare_inputs(path, &line->operands));
	TRY(output_spare_inputs(path, &line->other_inputs));
	return output_open(output, path, kind != WRITES_TEXT, stage_allowed_mode(stage));
}

static bool is_recording(struct stage *stage, const char *path)
{
	struct input input;
	bool answer = false;
	struct error *error = input_open(&input, &stage->model, path, (struct wait_hook){});

	error_free(error ?: input_is_recording(&input, &answer));
	input_deinit(&input);
	return answer;
}

void stage_spare_earlier_inputs(struct stage *stage, const struct record_command *command)
{
	AUTO_FREE char *words = bytes_to_string(command->arguments);
	struct string_list paths = {};

	for (size_t at = 0; at < command->arguments.size; at += strlen(words + at) + 1)
		if (strcmp(words + at, "-") != 0)
			vector_push(&paths, words + at);

	struct error *error = output_spare_inputs(stage->line.output, &paths);

	/* Any word may happen to name the output, so only a recording is spared. */
	if (error && is_recording(stage, stage->line.output))
		stage_check(stage, error);
	else
		error_free(error);
	vector_deinit(&paths);
}

void stage_open(struct stage *stage, enum command_output output)
{
	struct error *error = open_output(stage, &stage->output, stage->line.output, output);

	if (error)
		die(error);
	stage->replaces_with_answer = stage->output.path && output != WRITES_STREAM &&
				      output != WRITES_PERF_DATA;
	if (output == WRITES_STREAM)
		stage->writer = stream_writer_create(&stage->model, &stage->output.sink);
}

static bool is_same_output(const struct output *a, const struct output *b)
{
	return a->name && b->name && !strcmp(a->name, b->name) && strcmp(a->name, "/dev/null") != 0;
}

struct error *stage_open_beside(struct stage *stage, struct output *output, const char *path,
				enum command_output kind)
{
	TRY(open_output(stage, output, path, kind));
	if (is_same_output(output, &stage->output) ||
	    (stage->rest_writer && is_same_output(output, &stage->rest)))
		return error_new("%s cannot take two outputs", output->name);
	/* Descriptor 1 may be given to a plugin. */
	if (output->sink.fd == STDOUT_FILENO)
		output->sink.fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return NULL;
}

void stage_open_rest(struct stage *stage, const char *path)
{
	if (!stage_check(stage, stage_open_beside(stage, &stage->rest, path, WRITES_STREAM)))
		die(stage->error);
	stage->rest_writer = stream_writer_create(&stage->model, &stage->rest.sink);
}

void stage_flush(struct stage *stage)
{
	fflush(stdout); /* only plugins print there */
	sink_flush(&stage->output.sink);
	if (stage->rest_writer)
		sink_flush(&stage->rest.sink);
	if (stage->output_hook.before_wait)
		stage->output_hook.before_wait(stage->output_hook.context);
}

static void write_to_both(struct stage *stage, const struct record *record)
{
	stream_write(stage->writer, record);
	if (stage->rest_writer)
		stream_write(stage->rest_writer, record);
}

/* This stage's command line follows those of the stages before it. */
static void write_own_records(struct stage *stage)
{
	struct record record = { .type = RECORD_COMMAND,
				 .command = { buffer_view(&stage->line.history) } };

	if (!stage->signed_stream)
		write_to_both(stage, &record);
	stage->signed_stream = true;
	record = (struct record){ .type = RECORD_NOTICE };
	while (notices_take(&stage->model.notices, &record.notice))
		write_to_both(stage, &record);
}

void stage_write(struct stage *stage, const struct record *record)
{
	if (unlikely(stage->output_hook.before_record))
		stage->output_hook.before_record(stage->output_hook.context, record);
	if (unlikely(!stage->signed_stream || notices_pending(&stage->model.notices)) &&
	    record->type != RECORD_COMMAND)
		write_own_records(stage);
	stage->samples_written += record->type == RECORD_SAMPLE;
	stream_write(stage->writer, record);
}

void stage_write_rest(struct stage *stage, const struct record *record)
{
	stream_write(stage->rest_writer, record);
	sink_poll(&stage->rest.sink);
	if (unlikely(stage->rest.sink.error))
		stage_check(stage,
			    error_new("%s: %s", stage->rest.name, stage->rest.sink.error->message));
}

static void finish_rest(struct stage *stage)
{
	if (stage_is_whole(stage)) {
		write_own_records(stage);
		sink_flush(&stage->output.sink); /* if that fails, the rest is not kept either */
	}
	if (stage_is_whole(stage))
		stream_write(stage->rest_writer, &(struct record){ .type = RECORD_END });
	stage_check(stage, output_close(&stage->rest, stage_is_whole(stage)));
	stream_writer_destroy(TAKE(stage->rest_writer));
}

void stage_close_outputs(struct stage *stage, bool commit)
{
	if (stage->rest_writer)
		finish_rest(stage);
	if (stage->writer && stage_is_whole(stage))
		stage_write(stage, &(struct record){ .type = RECORD_END });
	else if (stage->writer && stage->signed_stream)
		write_own_records(stage);
	else if (stage->writer) /* a header alone would hide that nothing was read */
		stage->output.sink.buffer.size = 0;
	stage_check(stage, output_close(&stage->output, commit && !stage->error));
	stream_writer_destroy(TAKE(stage->writer));
}
