/*
 * Ways on from code that has no call-frame information. They rest on convention, so each checks
 * that it has arrived in executable memory, and marks the caller as FRAME_POINTER.
 */
#pragma once

#include "lib/unwind/rule.h"

/* A place in such code. */
struct bare_code {
	struct bytes bytes; /* from the location on, as far as they are known */
	bool is_return; /* the location is then one byte before the return address */
	bool is_stub; /* a PLT entry, which only jumps */
	bool has_exidx;
	bool is_entry; /* the code with which a process starts */
};

/* Whether the code starts as the routine to which a signal handler returns. */
bool fallback_is_trampoline(const struct arch *arch, struct bytes code);

struct rule fallback_rule(const struct arch *arch, const struct bare_code *code);

/* Each moves `state` to the caller and gives STEP_TAKEN, or gives why the stack ends. */
enum stack_end fallback_step_frameless(const struct rule *rule, struct unwind_state *state);
enum stack_end fallback_step_frame_pointer(const struct rule *rule, struct unwind_state *state);
enum stack_end fallback_step_signal_frame(struct unwind_state *state);

/* Where state->sp_is_least, works out the stack pointer from the frame's own rule. */
void fallback_settle_sp(const struct rule *rule, struct unwind_state *state);
