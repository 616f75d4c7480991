/* The writer's half that numbers definitions, and sends each when it is first needed. */
#pragma once

#include "formats/stream/layout.h"
#include "lib/model/model.h"

/* From the model's numbers to the stream's. 0 means not sent yet. */
struct sent_table {
	MEMO(uint32_t) numbers;
	uint32_t count;
};

/* Set `model`, `out` and the epochs, and zero the rest. */
struct numbering {
	const struct model *model;
	struct buffer *out;
	uint32_t epoch, frame_epoch; /* of the model, when the stream was last reset */

	struct sent_table machines, events;
	MEMO(bool) ended; /* by machine: its end has been sent */
	struct sent_table threads, objects, strings, functions, scopes, locations, frames, stacks;
	VECTOR(uint32_t) pending_scopes, pending_stacks;
	size_t text_size; /* of the strings and paths since the last reset */
	bool is_past_limit; /* a reader would refuse what has been sent */
};

void numbering_deinit(struct numbering *numbering);

/* Starts a record or a tagged field. Pass the result to buffer_end_blob() after its body. */
static inline size_t stream_begin(struct buffer *out, unsigned int type)
{
	buffer_put_byte(out, (uint8_t)(type << 1));
	return buffer_begin_blob(out);
}

/* Sends a reset, which follows one of the model. */
void numbering_reset(struct numbering *numbering);

/* Each gives the stream's number, 0 for none. They write, so call them between records. */
uint32_t define_machine(struct numbering *numbering, const struct machine *machine);
uint32_t define_event(struct numbering *numbering, const struct event *event);
uint32_t define_thread(struct numbering *numbering, const struct thread *thread);
uint32_t define_object(struct numbering *numbering, const struct object *object);
uint32_t define_frame(struct numbering *numbering, frame_id id);
uint32_t define_stack(struct numbering *numbering, stack_id id);
