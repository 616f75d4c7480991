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
#include "cmd/common/message.h"
#include "cmd/common/output.h"
#include "formats/input.h"
#include "formats/stream/writer.h"

/* Takes all of an input that is no recording, for commands that also read text. */
struct text_hook {
	struct error *(*read)(void *context, struct source *source);
	void *context;
};

struct stage {
	const struct command *command;
	struct command_line line;
	struct model model;
	struct output output;
	struct stream_writer *writer; /* NULL unless the output is a stream */
	struct output rest; /* a second stream, for what the first leaves out */
	struct stream_writer *rest_writer; /* NULL unless that is open */
	struct error *error; /* the first */
	bool answer_is_no; /* set it for exit 1 */
	bool salvages; /* set it to have damage end an input with a notice, and not the run */
	struct text_hook text; /* set it to accept such inputs, which give no records */

	struct input input;
	bool input_is_open, reset_is_due, signed_stream;
	size_t inputs_opened;

	uint64_t start_time, last_progress;
	uint64_t records_read, samples_read, samples_written;
	bool lacks_unwinding, lacks_names;
};

/* Both steps below. The stage must not move afterwards. */
void stage_init(struct stage *stage, const struct command *command, int argc, char **argv);

/* Parses the command line, and exits if it is wrong. */
void stage_parse(struct stage *stage, const struct command *command, int argc, char **argv);

/* Opens the output, and exits if that fails. */
void stage_open(struct stage *stage, enum command_output output);

/* Opens one more output, which must not be the stage's own. The caller closes it. */
MUST_CHECK struct error *stage_open_beside(struct stage *stage, struct output *output,
					   const char *path, bool binary);

/* Opens the second stream, or exits. It gets the notices of the first, and ends as that does. */
void stage_open_rest(struct stage *stage, const char *path);
void stage_write_rest(struct stage *stage, const struct record *record);

/*
 * The next record of the inputs, one after the other with a RECORD_SEGMENT between. False at their
 * end, or once the stage has failed. After a RECORD_RESET, the next call resets the model.
 */
bool stage_read(struct stage *stage, struct record *record);

/* Writes a record to the stream, after any notices that were raised since the last. */
void stage_write(struct stage *stage, const struct record *record);

/* Where a command that writes no stream appends its output. */
static inline struct buffer *stage_text(struct stage *stage)
{
	return &stage->output.sink.buffer;
}

/* Keeps the first error, which ends reading. It lets NULL pass, and returns stage_is_well(). */
bool stage_check(struct stage *stage, struct error *error);

/* Takes an error of input_read(), and says whether it ends only that input, and not the stage. */
bool stage_salvage(struct stage *stage, const struct input *input, struct error *error);

/* Whether all has gone well so far. A command that sums up writes nothing otherwise. */
static inline bool stage_is_well(const struct stage *stage)
{
	return !stage->error && !stage->output.sink.error;
}

/* For a consumer: notes that a sample lacks what trace-unwind or trace-symbolize would add. */
static inline void stage_expect_names(struct stage *stage, const struct sample *sample)
{
	const struct model *model = &stage->model;
	frame_id leaf = sample->stack ? model_stack(model, sample->stack)->frame : sample->ip;

	stage->lacks_unwinding |= sample_needs_unwinding(sample);
	stage->lacks_names |= leaf && model_frame_location(model, leaf)->names.level == NAMES_NONE;
}

/* Flushes the output: the hook for before any wait. */
struct wait_hook stage_wait_hook(struct stage *stage);

/* The permissions that output made from the inputs may have, for output_open(). */
mode_t stage_allowed_mode(const struct stage *stage);

/* Whether stage_finish() would end the stream and keep the output, if nothing fails before. */
bool stage_is_whole(const struct stage *stage);

/* Ends the stream if all went well, closes the output, warns, frees, and gives the exit status. */
enum exit_status stage_finish(struct stage *stage);
