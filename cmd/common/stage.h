/*
 * What every command does alike, from its command line to its exit status:
 *
 *	stage_init(&stage, &command, argc, argv);
 *	while (stage_read(&stage, &record))
 *		stage_write(&stage, &record);
 *	return stage_finish(&stage);
 */
#pragma once

#include "cmd/common/command.h"
#include "cmd/common/completeness.h"
#include "cmd/common/message.h"
#include "cmd/common/output.h"
#include "formats/input.h"
#include "formats/stream/writer.h"

/* Where stage_read() gets its records: the inputs in turn, a merge of them, a recorder... */
struct record_source {
	/*
	 * Gives a record that it has applied to the model, or false at the end and once the stage
	 * has failed. If it must stop for a full model, it gives a RECORD_RESET.
	 */
	bool (*next)(void *context, struct record *record);
	/* Passes the records that it holds to model_keep(), just before a reset. May be NULL. */
	void (*keep)(void *context);
	void *context;
};

/* How a command wants its input. Zeroed, it gets everything, from recordings that are whole. */
struct input_needs {
	unsigned int unneeded; /* bits of enum model_need */
	bool salvages; /* damage ends an input with a notice, and not the run */
};

/* Lets a command act between the records of its output. Zeroed, there is none. */
struct output_hook {
	void (*before_record)(void *context, const struct record *record); /* of stage_write() */
	void (*before_wait)(void *context); /* after stage_flush() has done its part */
	void *context;
};

struct stage {
	const struct command *command;
	struct command_line line;
	struct model model;
	struct error *error; /* the first */
	bool answer_is_no; /* set it for exit 1 */
	struct completeness completeness;

	struct input_needs needs;
	struct record_source source; /* the inputs in turn, unless the command sets another */
	struct input input;
	bool input_is_open, reset_is_due;
	size_t inputs_opened;

	struct output output;
	struct stream_writer *writer; /* NULL unless the output is a stream */
	struct output rest; /* a second stream, for what the first leaves out */
	struct stream_writer *rest_writer; /* NULL unless that is open */
	struct output_hook output_hook;
	bool signed_stream;
	bool replaces_with_answer; /* the output is a file that will be no recording */

	uint64_t start_time, last_progress;
	uint64_t records_read, samples_read, samples_written;
};

/* Its life: stage.c. */

/* stage_parse() and stage_open(). The stage must not move afterwards. */
void stage_init(struct stage *stage, const struct command *command, int argc, char **argv);

/* Parses the command line, and exits if it is wrong. */
void stage_parse(struct stage *stage, const struct command *command, int argc, char **argv);

/*
 * For a pass of the command's own over some input: a stage with its own model, and no operands or
 * output yet. stage_end_inner() frees it, and hands over its error.
 */
void stage_init_inner(struct stage *inner, const struct stage *outer, struct input_needs needs);
MUST_CHECK struct error *stage_end_inner(struct stage *inner);

/* Keeps the first error, which ends reading. It lets NULL pass, and returns stage_is_well(). */
bool stage_check(struct stage *stage, struct error *error);

/* Whether all has gone well so far. A command that sums up writes nothing otherwise. */
static inline bool stage_is_well(const struct stage *stage)
{
	return !stage->error && !stage->output.sink.error;
}

/* Whether stage_finish() would end the stream and keep the output, if nothing fails before. */
bool stage_is_whole(const struct stage *stage);

/* For a consumer: notes whether a sample lacks what trace-unwind or trace-symbolize would add. */
static inline void stage_expect_names(struct stage *stage, const struct sample *sample)
{
	completeness_add(&stage->completeness, &stage->model, sample);
}

/* The same for a sample that adds to a total. The user is told if much is unnamed or cut. */
static inline void stage_sum_up(struct stage *stage, const struct sample *sample, uint64_t weight)
{
	stage_expect_names(stage, sample);
	account_add(&stage->completeness.account, &stage->model, sample, weight);
}

/* Ends the stream if all went well, closes the output, warns, frees, and gives the exit status. */
enum exit_status stage_finish(struct stage *stage);

/* Reading: stage_read.c. */

/* At most once, before the first read. */
void stage_declare(struct stage *stage, struct input_needs needs);

/*
 * The next record of the source. False at its end, or once the stage has failed. This is the one
 * place where the model is reset: a RECORD_RESET announces that the next call will do it.
 */
bool stage_read(struct stage *stage, struct record *record);

/* The source that reads the operands one after the other, with a RECORD_SEGMENT between. */
struct record_source stage_inputs_in_turn(struct stage *stage);
bool stage_open_next_input(struct stage *stage); /* false if there is none, or it fails */
void stage_close_input(struct stage *stage);

/* For other sources. Deinitialize the input even if this fails the stage. */
bool stage_open_input(struct stage *stage, struct input *input, const char *path);

/* Takes an error of input_read(), and says whether it ends only that input, and not the stage. */
bool stage_salvage(struct stage *stage, const struct input *input, struct error *error);

/* Writing: stage_write.c. */

/* Opens the output, and exits if that fails. */
void stage_open(struct stage *stage, enum command_output output);

/* Fails the stage if its output is a recording that an earlier stage has read. */
void stage_spare_earlier_inputs(struct stage *stage, const struct record_command *command);

/* Opens one more output, which must not be the stage's own. The caller closes it. */
MUST_CHECK struct error *stage_open_beside(struct stage *stage, struct output *output,
					   const char *path, enum command_output kind);

/* Opens the second stream, or exits. It gets the notices of the first, and ends as that does. */
void stage_open_rest(struct stage *stage, const char *path);

/* Writes a record to the stream, after any notices that were raised since the last. */
void stage_write(struct stage *stage, const struct record *record);
void stage_write_rest(struct stage *stage, const struct record *record);

/* Where a command that writes no stream appends its output. */
static inline struct buffer *stage_text(struct stage *stage)
{
	return &stage->output.sink.buffer;
}

/* The permissions that output made from the inputs may have, for output_open(). */
mode_t stage_allowed_mode(const struct stage *stage);

/* Makes all output so far visible. It is called before any wait for input. */
void stage_flush(struct stage *stage);

/* For stage_finish(). Files take their places only with `commit`. */
void stage_close_outputs(struct stage *stage, bool commit);
