/* The writer's half that numbers definitions, and sends each when it is first needed. */
#pragma once

#include "formats/stream/layout.h"
#include "lib/model/model.h"

/* From the model's numbers to the stream's. 0 means not sent yet. */
struct numbering {
	MEMO(uint32_t) numbers;
	uint32_t count;
};

/* Set `model`, `out` and `epoch`, and zero the rest. */
struct definer {
	const struct model *model;
	struct buffer *out;
	uint32_t epoch; /* of the model, when the stream was last reset */

	struct numbering machines, events;
	struct numbering threads, objects, strings, functions, scopes, locations, frames, stacks;
	VECTOR(uint32_t) pending_scopes, pending_stacks;
};

void definer_deinit(struct definer *definer);

/* Starts a record in `out`. Pass the result to buffer_end_blob() after its body. */
static inline size_t stream_begin(struct buffer *out, enum stream_type type)
{
	buffer_put_byte(out, (uint8_t)(type << 1));
	return buffer_begin_blob(out);
}

/* Sends a reset, which follows one of the model. */
void definer_reset(struct definer *definer);

/* Each gives the stream's number, 0 for none. They write, so call them between records. */
uint32_t define_machine(struct definer *definer, const struct machine *machine);
uint32_t define_event(struct definer *definer, const struct event *event);
uint32_t define_thread(struct definer *definer, const struct thread *thread);
uint32_t define_object(struct definer *definer, const struct object *object);
uint32_t define_frame(struct definer *definer, frame_id id);
uint32_t define_stack(struct definer *definer, stack_id id);
