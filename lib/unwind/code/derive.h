/*
 * Works out from a function's own instructions where its return address is, on x86-64 and arm64.
 * Such a rule is a RULE_DERIVED: it is likely, not certain, so check where it leads.
 */
#pragma once

#include "lib/unwind/code/explore.h"

/*
 * The rule at an instruction, or at a return address. If it gives false, `rule` is untouched.
 * Code that nothing can have called gets STACK_END_ROOT as its `end`, whatever its method.
 */
bool derive_rule(const struct code *code, uint64_t pc, bool is_return, struct rule *rule);

/* The same for code that changes stacks and keeps no register but the frame pointer, as Go's. */
bool derive_rule_across_switch(const struct code *code, uint64_t pc, bool is_return,
			       struct rule *rule);

bool code_follows_call(const struct code *code, uint64_t address);

/* Whether no path from an address comes to a return before it leaves the function or the stack. */
bool code_has_no_return(const struct code *code, uint64_t address);
