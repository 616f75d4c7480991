/*
 * How to get from a frame to its caller. libdw parses the call-frame information; nearly every
 * row of it reduces to a small rule that can be cached and applied without libdw.
 */
#pragma once

#include <elfutils/libdw.h>

#include "lib/unwind/state.h"

#define RULE_SAVED_MAX 13

enum rule_method {
	RULE_NONE, /* there is no way on, and `end` says why */
	RULE_PLAIN, /* the members of the rule say it all */
	RULE_GENERAL, /* the row has expressions or is a signal frame: rule_step_general() */

	/* For code without call-frame information: see fallback.h. */
	RULE_EXIDX,
	RULE_FRAMELESS, /* the stack has grown by `cfa_offset` since the call */
	RULE_FRAME_POINTER,
	RULE_SIGNAL_FRAME,

	RULE_GO_INTERRUPT, /* a plain rule that leads to an interrupted instruction: see go.h */
	RULE_DERIVED, /* a plain rule that may be wrong: see code/derive.h */
	RULE_PLANTED, /* the root of a coroutine: no call has left this return address */
};

/* It has no padding, so that equal rules can be interned. */
struct rule {
	int32_t cfa_offset;
	uint8_t cfa_register;
	uint8_t return_register;
	uint8_t saved_count;
	uint8_t method; /* enum rule_method */
	uint8_t end; /* enum stack_end; of a fallback, what its failure means */
	bool has_row; /* of call-frame information */
	bool is_signal_frame;
	bool is_derivable; /* the instructions may give a better rule: see find.h */
	uint32_t lost; /* of a derived rule: a bit for each register that it cannot restore */
	struct saved_register {
		int32_t offset; /* from the canonical frame address */
		uint32_t number;
	} saved[RULE_SAVED_MAX];
};

struct rule rule_reduce(Dwarf_Frame *row, const struct arch *arch);

/* Where a plain rule has a register saved. NULL if it has not. */
const struct saved_register *rule_slot(const struct rule *rule, unsigned int number);

/* How a derived rule finds its caller: it may say no more than the frame pointer does. */
enum frame_origin rule_derived_origin(const struct rule *rule, const struct arch *arch);

/* Both move `state` to the caller and give STEP_TAKEN, or give why the stack ends. */
enum stack_end rule_step_plain(const struct rule *rule, struct unwind_state *state);
enum stack_end rule_step_general(Dwarf_Frame *row, struct unwind_state *state);
