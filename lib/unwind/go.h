/* Rules for Go code on x86-64 and arm64, from the frame sizes in its table of functions. */
#pragma once

#include "lib/golang/table.h"
#include "lib/unwind/rule.h"

/* False if the table, which may be NULL, does not tell. The rule holds up to `end`. */
bool go_rule(const struct go_table *table, const struct arch *arch, uint64_t vaddr, bool is_return,
	     struct rule *rule, uint64_t *end);

/* Follows a RULE_GO_INTERRUPT. */
enum stack_end go_step_interrupt(const struct rule *rule, struct unwind_state *state);
