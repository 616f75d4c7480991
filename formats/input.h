/* One input of a command: a stream, a perf.data or text, perhaps compressed. */
#pragma once

#include "formats/reader.h"

enum input_format {
	INPUT_UNSEEN,
	INPUT_STREAM,
	INPUT_PERF,
	INPUT_SCRIPT, /* what perf script prints */
	INPUT_FOLDED,
};

struct input {
	const char *name; /* for messages */
	struct model *model;
	struct source source;
	struct reader *reader; /* NULL until the first read */
	enum input_format format;
	char *folder; /* that holds the file; NULL for standard input */
	bool is_folder; /* the path named that folder */
};

/*
 * Opens a path, which the caller keeps, or standard input for "-". It must not move afterwards.
 * Deinitialize it even after an error. All errors here start with the input's name.
 */
MUST_CHECK struct error *input_open(struct input *input, struct model *model, const char *path,
				    struct wait_hook before_wait);
void input_deinit(struct input *input);

/* Looks through compression. All but folded text counts as a recording. It takes no bytes. */
MUST_CHECK struct error *input_is_recording(struct input *input, bool *is_recording);

/* Reads a record and applies it to the model, or gives RECORD_END. */
MUST_CHECK struct error *input_read(struct input *input, struct record *record);

/*
 * A hint: visits offsets in an object that records soon to come will refer to, as far as they have
 * arrived and the format tells. It never waits, and the last record stays valid.
 */
void input_preview(struct input *input, const struct object *object, offset_visitor *visit,
		   void *context);

/* Whether another command feeds it. */
bool input_is_pipe(const struct input *input);
