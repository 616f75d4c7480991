/* Steps from code that a runtime has compiled, by what its jitdump says of that code. */
#pragma once

#include "lib/jit/jit.h"
#include "lib/object/binaries.h"
#include "lib/unwind/rule.h"

/* What holds at a location for one process, over a span of time. */
struct jit_rule {
	uint64_t process; /* the serial of its leader */
	uint64_t from, until;
	struct rule rule;
};

/* Zeroed, it is ready. */
struct jit_frames {
	MEMO(uint32_t) by_frame;
	VECTOR(struct jit_rule) rules;
	uint32_t epoch;
};

void jit_frames_deinit(struct jit_frames *frames);

/* Whether `state`, in `frame`, is in such code. */
static inline bool jit_frames_apply(const struct model *model, frame_id frame,
				    const struct unwind_state *state)
{
	if (likely(!state->thread || !state->thread->leader->jitdump))
		return false;

	const struct object *object = model_frame_object(model, frame);

	return object && (object->identity.kind == OBJECT_JIT || object->holds_jit_code);
}

/* From the code's unwind data, else from its instructions. Valid until the next call. */
const struct rule *jit_frames_rule(struct jit_frames *frames, struct binaries *binaries,
				   frame_id frame, const struct unwind_state *state);

/* Follows a RULE_GENERAL that jit_frames_rule() gave. */
enum stack_end jit_frames_step_general(struct binaries *binaries, frame_id frame,
				       struct unwind_state *state);
