/* A stage's life, from its command line to its exit status. */
#include "cmd/common/stage.h"

#include <inttypes.h>
#include <sys/resource.h>

#include "cmd/common/signals.h"
#include "cmd/common/warnings.h"
#include "lib/base/duration.h"

void stage_parse(struct stage *stage, const struct command *command, int argc, char **argv)
{
	*stage = (struct stage){ .command = command, .start_time = duration_now() };
	command_parse(command, argc, argv, &stage->line);
	signals_init();
	model_init(&stage->model);
	stage->source = stage_inputs_in_turn(stage);

	const char *cap = getenv("TRACEPIPE_TABLE_CAP");
	uint64_t rows = stage->model.table_cap;

	if (cap && !stage_check(stage, error_wrap(option_count(cap, &rows), "TRACEPIPE_TABLE_CAP")))
		die(stage->error);
	stage->model.table_cap = (uint32_t)min(max(rows, 16), stage->model.table_cap);
}

void stage_init(struct stage *stage, const struct command *command, int argc, char **argv)
{
	stage_parse(stage, command, argc, argv);
	stage_open(stage, command->output);
}

void stage_init_inner(struct stage *inner, const struct stage *outer, struct input_needs needs)
{
	*inner = (struct stage){ .command = outer->command,
				 .signed_stream = true,
				 .line.quiet = true };
	model_init(&inner->model);
	inner->model.table_cap = outer->model.table_cap;
	inner->source = stage_inputs_in_turn(inner);
	stage_declare(inner, needs);
}

struct error *stage_end_inner(struct stage *inner)
{
	stage_close_input(inner);
	model_deinit(&inner->model);
	return inner->error;
}

bool stage_check(struct stage *stage, struct error *error)
{
	if (stage->error)
		error_free(error);
	else
		stage->error = error;
	return stage_is_well(stage);
}

static bool fails_strict(const struct stage *stage)
{
	return stage->line.strict && (notices_are_serious(&stage->model.notices) ||
				      completeness_is_serious(&stage->completeness));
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

enum exit_status stage_finish(struct stage *stage)
{
	notices_collect(&stage->model.notices);

	enum exit_status status = stage->answer_is_no || fails_strict(stage) ? EXIT_NO : EXIT_DONE;
	bool is_last = !stage->writer || fails_strict(stage);

	stage_close_input(stage);
	completeness_tell(&stage->completeness, &stage->model.notices);
	stage_close_outputs(stage, status == EXIT_DONE);

	if (!stage->line.quiet && !stage->error)
		warnings_print(&stage->model.notices, is_last);
	if (stage->line.stats)
		print_stats(stage);
	if (stage->error)
		status = message_error(stage->error);
	else if (fails_strict(stage))
		message("--strict: the result is not whole");

	completeness_deinit(&stage->completeness);
	model_deinit(&stage->model);
	command_line_deinit(&stage->line);
	return status;
}
