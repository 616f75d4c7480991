/* What every command does alike, from its command line to its exit status. */
#include "cmd/common/stage.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/common/signals.h"
#include "cmd/common/warnings.h"
#include "lib/base/duration.h"

#define PROGRESS_RECORDS 1024
#define PROGRESS_INTERVAL (NSEC_PER_SEC / 10)

void stage_parse(struct stage *stage, const struct command *command, int argc, char **argv)
{
	*stage = (struct stage){ .command = command, .start_time = duration_now() };
	command_parse(command, argc, argv, &stage->line);
	signals_init();
	model_init(&stage->model);

	const char *cap = getenv("TRACEPIPE_TABLE_CAP");
	uint64_t rows = stage->model.table_cap;

	if (cap && !stage_check(stage, error_wrap(option_count(cap, &rows), "TRACEPIPE_TABLE_CAP")))
		die(stage->error);
	stage->model.table_cap = (uint32_t)min(max(rows, 16), stage->model.table_cap);
}

mode_t stage_allowed_mode(const struct stage *stage)
{
	mode_t allowed = 0777;

	if (stage->command->is_source)
		return S_IRUSR | S_IWUSR;
	vector_for_each(path, &stage->line.operands) {
		struct stat status;

		if (strcmp(*path, "-") ? stat(*path, &status) : fstat(STDIN_FILENO, &status))
			continue;
		if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
			continue;
		allowed &= ~(status.st_mode & S_IRGRP ? 0U : S_IRWXG);
		allowed &= ~(status.st_mode & S_IROTH ? 0U : S_IRWXO);
	}
	return allowed;
}

void stage_open(struct stage *stage, enum command_output output)
{
	struct error *error = output_open(&stage->output, stage->line.output, output != WRITES_TEXT,
					  stage_allowed_mode(stage));

	if (error)
		die(error);
	if (output == WRITES_STREAM)
		stage->writer = stream_writer_create(&stage->model, &stage->output.sink);
}

static bool is_same_output(const struct output *a, const struct output *b)
{
	return a->name && b->name && !strcmp(a->name, b->name) && strcmp(a->name, "/dev/null") != 0;
}

struct error *stage_open_beside(struct stage *stage, struct output *output, const char *path,
				bool binary)
{
	TRY(output_open(output, path, binary, stage_allowed_mode(stage)));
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
	if (!stage_check(stage, stage_open_beside(stage, &stage->rest, path, true)))
		die(stage->error);
	stage->rest_writer = stream_writer_create(&stage->model, &stage->rest.sink);
}

void stage_init(struct stage *stage, const struct command *command, int argc, char **argv)
{
	stage_parse(stage, command, argc, argv);
	stage_open(stage, command->output);
}

bool stage_check(struct stage *stage, struct error *error)
{
	if (stage->error)
		error_free(error);
	else
		stage->error = error;
	return stage_is_well(stage);
}

static void flush_output(void *context)
{
	struct stage *stage = context;

	fflush(stdout); /* only plugins print there */
	sink_flush(&stage->output.sink);
	if (stage->rest_writer)
		sink_flush(&stage->rest.sink);
}

struct wait_hook stage_wait_hook(struct stage *stage)
{
	return (struct wait_hook){ flush_output, stage };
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

static void close_input(struct stage *stage)
{
	if (stage->input_is_open)
		input_deinit(&stage->input);
	stage->input_is_open = false;
	message_progress(-1);
}

static bool open_input(struct stage *stage)
{
	if (stage->inputs_opened == stage->line.operands.count)
		return false;

	const char *path = stage->line.operands.items[stage->inputs_opened++];

	stage->input_is_open = true;
	if (!stage_check(stage,
			 input_open(&stage->input, &stage->model, path, stage_wait_hook(stage))))
		return false;
	if (input_is_pipe(&stage->input))
		signals_outlive_interrupt();
	return true;
}

static struct error *read_record_or_text(struct stage *stage, struct record *record)
{
	struct input *input = &stage->input;
	bool is_recording = true;

	if (unlikely(stage->text.read && !input->reader))
		TRY(input_is_recording(input, &is_recording));
	if (likely(is_recording) || !source_window(&input->source).size)
		return input_read(input, record);
	record->type = RECORD_END;
	return error_wrap(stage->text.read(stage->text.context, &input->source), "%s", input->name);
}

bool stage_salvage(struct stage *stage, const struct input *input, struct error *error)
{
	if (!stage->salvages || error->kind != ERROR_DAMAGED)
		return stage_check(stage, error);

	const char *cause = error->message + strlen(input->name) + strlen(": ");
	const char *hint = strstr(cause, " (trace-cat --salvage");

	notices_raise(&stage->model.notices, NOTICE_SALVAGED, input->name, "salvaged up to %.*s",
		      (int)(hint ? (size_t)(hint - cause) : strlen(cause)), cause);
	error_free(error);
	return true;
}

static bool read_input(struct stage *stage, struct record *record)
{
	if (unlikely(!stage->input_is_open) && !open_input(stage))
		return false;

	struct error *error = read_record_or_text(stage, record);

	if (unlikely(error)) {
		if (!stage_salvage(stage, &stage->input, error))
			return false;
		record->type = RECORD_END;
	}
	if (unlikely(record->type == RECORD_END)) {
		close_input(stage);
		*record = (struct record){ .type = RECORD_SEGMENT };
		if (stage->inputs_opened == stage->line.operands.count)
			return false;
		model_apply(&stage->model, record);
	}
	stage->samples_read += record->type == RECORD_SAMPLE;
	if (unlikely(++stage->records_read % PROGRESS_RECORDS == 0))
		show_progress(stage);
	return true;
}

bool stage_read(struct stage *stage, struct record *record)
{
	sink_poll(&stage->output.sink);
	if (unlikely(!stage_is_well(stage)))
		return false;
	if (unlikely(stage->reset_is_due)) {
		model_reset(&stage->model);
		stage->reset_is_due = false;
	} else if (unlikely(model_is_full(&stage->model))) {
		*record = (struct record){ .type = RECORD_RESET };
		stage->reset_is_due = true;
		return true;
	}
	return read_input(stage, record);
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

static bool fails_strict(const struct stage *stage)
{
	return stage->line.strict && notices_are_serious(&stage->model.notices);
}

bool stage_is_whole(const struct stage *stage)
{
	return stage_is_well(stage) && !fails_strict(stage);
}

static void print_stats(const struct stage *stage)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	message("%" PRIu64 " records and %" PRIu64 " samples in; %" PRIu64 " samples and %" PRIu64
		" bytes out; %.3f s, %ld MB resident at most",
		stage->records_read, stage->samples_read, stage->samples_written,
		stage->output.sink.flushed,
		(double)(duration_now() - stage->start_time) / NSEC_PER_SEC,
		usage.ru_maxrss / 1024);
}

static void print_warnings(const struct stage *stage)
{
	warnings_print(&stage->model.notices, !stage->writer || fails_strict(stage));
	if (stage->lacks_unwinding)
		message("warning: stacks are not unwound%s; put trace-unwind%s before this command",
			stage->lacks_names ? " or named" : "",
			stage->lacks_names ? " | trace-symbolize" : "");
	else if (stage->lacks_names)
		message("warning: addresses have no names; put trace-symbolize before this "
			"command");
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

enum exit_status stage_finish(struct stage *stage)
{
	enum exit_status status = stage->answer_is_no || fails_strict(stage) ? EXIT_NO : EXIT_DONE;

	close_input(stage);
	if (stage->rest_writer)
		finish_rest(stage);
	if (stage->writer && stage_is_whole(stage))
		stage_write(stage, &(struct record){ .type = RECORD_END });
	else if (stage->writer && stage->signed_stream)
		write_own_records(stage);
	else if (stage->writer) /* a header alone would hide that nothing was read */
		stage->output.sink.buffer.size = 0;
	stage_check(stage, output_close(&stage->output, !stage->error && status == EXIT_DONE));

	if (!stage->line.quiet && !stage->error)
		print_warnings(stage);
	if (stage->line.stats)
		print_stats(stage);
	if (stage->error)
		status = message_error(stage->error);
	else if (fails_strict(stage))
		message("--strict: the result is not whole");

	stream_writer_destroy(stage->writer);
	model_deinit(&stage->model);
	command_line_deinit(&stage->line);
	return status;
}
