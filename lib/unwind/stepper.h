/* Gets from one frame to its caller. The rule for that is worked out once for each location. */
#pragma once

#include "lib/unwind/backend.h"
#include "lib/unwind/exidx.h"
#include "lib/unwind/jit_frames.h"
#include "lib/unwind/python.h"

struct binary_frames {
	struct exidx exidx;
	void *module; /* the back end's */
	bool exidx_tried, module_tried;
};

enum __attribute__((packed)) return_check { RETURN_UNCHECKED, RETURN_EXPECTED, RETURN_UNEXPECTED };

/* Set the first two, and zero the rest. */
struct stepper {
	struct binaries *binaries;
	const struct backend *backend; /* follows call-frame information in our place; or NULL */

	TABLE(struct rule) rules; /* few, since functions have frames of the same shapes */
	MEMO(uint32_t) by_location; /* two for each: as a return address, and not */
	MEMO(enum return_check) return_checks; /* by location, of where derived rules have led */
	MEMO(struct binary_frames) by_binary;
	struct jit_frames jit;
	struct python_trampoline python;
};

void stepper_deinit(struct stepper *stepper);

/* Drops what it holds of each binary, so that they can be closed. */
void stepper_forget_binaries(struct stepper *stepper);

/* For any frame of the thread in `state`, without regard to jitdumps. Valid until the next call. */
const struct rule *stepper_rule(struct stepper *stepper, frame_id id,
				const struct unwind_state *state);

/*
 * Moves `state`, which is in `frame`, to the caller and gives STEP_TAKEN; or gives why not.
 * Steps come to an end whatever the dump holds. The caller may turn out to be in no code.
 */
enum stack_end stepper_step(struct stepper *stepper, frame_id frame, struct unwind_state *state);

/* The same, where `state` is known to be in a signal trampoline. */
enum stack_end stepper_step_signal_frame(struct unwind_state *state);
