/*
 * The reader's half that keeps a stream's definitions. They stay in the stream's numbering and
 * enter the model when a record uses them, so either side can be reset without the other.
 */
#pragma once

#include "formats/stream/layout.h"
#include "lib/base/cursor.h"
#include "lib/model/import.h"

struct stream_event {
	struct event *event;
	struct stream_sample_state state;
};

struct stream_thread {
	struct machine *machine;
	int32_t pid, tid;
	struct thread *thread; /* valid in `epoch` of the model */
	uint32_t epoch;
};

struct definitions {
	struct model *model;
	struct tables tables;
	struct importer importer;
	size_t path_size; /* of all the objects */

	/* By number - 1. After a machine's end, the next reset makes it and its events NULL. */
	VECTOR(struct machine *) machines;
	VECTOR(struct stream_event) events;
	VECTOR(struct stream_thread) threads;

	VECTOR(uint32_t) held_machines, held_events; /* the numbers of those that are not NULL */
	size_t first_open; /* how many machines came before the last segment record */
};

/* It points into itself, so it must not move. */
void definitions_init(struct definitions *definitions, struct model *model);
void definitions_deinit(struct definitions *definitions);

/* Tells the model that a recording is over. A series may go on after a segment record. */
void definitions_close_machines(struct definitions *definitions, bool with_series);

/* Forgets all but the machines that have not ended, and their events. */
void definitions_reset(struct definitions *definitions);
void definitions_reset_stacks(struct definitions *definitions);

/* Reads the body of a definition record. */
MUST_CHECK struct error *definitions_add(struct definitions *definitions, enum stream_type type,
					 struct cursor *body);

/* The error for something that must be understood, and is not. */
MUST_CHECK struct error *stream_refuse(const struct cursor *body, const char *what, uint64_t type);

/* Reads a number from 0 to `last`, and fails the cursor on any other. */
static inline uint32_t cursor_number(struct cursor *cursor, size_t last)
{
	uint64_t number = cursor_varint(cursor);

	if (likely(number <= last))
		return (uint32_t)number;
	cursor_fail(cursor);
	return 0;
}

/* Each reads a number and gives what it stands for, or NULL for 0. */
struct machine *definitions_machine(struct definitions *definitions, struct cursor *cursor);
struct thread *definitions_thread(struct definitions *definitions, struct cursor *cursor);
struct object *definitions_object(struct definitions *definitions, struct cursor *cursor);
