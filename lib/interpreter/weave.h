/*
 * Puts an interpreter's calls among the native frames. Each run of calls has an anchor: an address
 * in the native frame that runs it. That needs no symbols, and holds however the loop was compiled.
 *
 * A sample that still has its dump carries the calls after its kernel frames, each with its anchor
 * for an address, until trace-unwind has found the native frames.
 */
#pragma once

#include "lib/model/stack.h"

/* Zeroed, it is ready, and it is so again once its calls are in a stack. */
struct weave {
	VECTOR(struct woven_call {
		frame_id frame;
		uint64_t anchor; /* 0 if it is not known */
	})
	calls; /* from the innermost out */
	size_t anchored, placed; /* how many of them */
};

void weave_deinit(struct weave *weave);

void weave_add(struct weave *weave, frame_id frame);

/* Anchors the calls that have been added since the last time. */
void weave_anchor(struct weave *weave, uint64_t address);

/* The frame that the builder had last spans [low, high) of the stack: its calls go before it. */
void weave_place(struct weave *weave, struct stack_builder *builder, uint64_t low, uint64_t high);

/* Adds the calls whose frame was not reached, so that a cut stack still has them all. */
void weave_finish(struct weave *weave, struct stack_builder *builder);

/* Adds all calls, for weave_resume() to take up. */
void weave_postpone(struct weave *weave, struct model *model, struct stack_builder *builder);

/* Takes the calls that a stack carries, and says whether it has any. */
bool weave_resume(struct weave *weave, struct model *model, stack_id stack);
