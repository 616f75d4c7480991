/* One way through some code, and what it has done to the registers and the stack so far. */
#pragma once

#include "lib/unwind/code/instruction.h"
#include "lib/unwind/rule.h"

#define PATH_SLOTS_MAX 32

/* In terms of the registers as they were when the path started. It has no padding. */
struct value {
	enum __attribute__((packed)) {
		VALUE_UNKNOWN,
		VALUE_CONSTANT, /* offset */
		VALUE_SUM, /* base + offset */
		VALUE_LOADED, /* *(base + offset) */
	} kind;
	uint8_t base;
	uint16_t zero;
	int32_t offset;
};

struct path {
	const struct arch *arch;
	uint64_t pc;
	struct value registers[ARCH_REGISTERS];

	/* Where it has stored the registers that a caller cares about. */
	struct slot {
		struct value address, content;
	} slots[PATH_SLOTS_MAX];
	uint8_t slot_count;

	uint32_t call_count;
	struct value sp_at_call; /* the last one */
	bool calls_disagree; /* on how the stack is aligned */
	bool has_released_stack; /* with no branch or call since, as after an epilogue */
	bool has_looped_sp; /* a loop has moved the stack pointer, as stack probes do */
	bool has_called_kernel;
};

static inline bool value_equal(struct value a, struct value b)
{
	return !memcmp(&a, &b, sizeof(a));
}

void path_init(struct path *path, const struct arch *arch, uint64_t pc);

/* Does what the instruction does, but leaves `pc` to the caller. A call is taken to return. */
void path_execute(struct path *path, const struct instruction *instruction);

/* For a path that is about to return: the rule for where it started. False if none fits. */
bool path_rule_at_start(const struct path *path, struct rule *rule);

/* For a path that started with a function: the rule for where it is now. False if none fits. */
bool path_rule_at_end(const struct path *path, bool only_sp_or_fp, struct rule *rule);

/*
 * Whether its calls had the stack aligned as the ABI asks, if `sp` is where a caller has it. A path
 * that runs from one function into the next, past a call that never returns, fails this on x86-64.
 */
bool path_calls_are_aligned(const struct path *path, struct value sp);

/* The stack pointer of the caller, if the path is at a function's first or last instruction. */
struct value path_caller_sp(const struct path *path);
