/* Gives each sample the stack that the unwinder in the kernel has reported just before it. */
#pragma once

#include "lib/interpreter/codes.h"
#include "lib/interpreter/weave.h"
#include "lib/kernel_unwind/report.h"

/* The latest report of a CPU. It is a copy, since the sample may come in the next round. */
struct held_report {
	bool is_valid;
	int32_t tid;
	const struct event *used_by; /* the event of the last sample that had it, or NULL */
	struct stack_report head;
	struct buffer entries;
	uint64_t user_abi, dump_size;
	struct buffer user_regs, dump;
};

/* Set the first two, and zero the rest. */
struct joiner {
	struct model *model;
	__u64 *described; /* as struct shared_memory has it */

	VECTOR(struct held_report) by_cpu;
	struct codes codes;
	struct weave weave;
	struct stack_builder builder;
};

void joiner_deinit(struct joiner *joiner);

/* Takes a sample of one of the program's own events. */
void joiner_take(struct joiner *joiner, const struct record *record);

/*
 * Puts the user's frames under the kernel's, or else gives the sample the registers and dump that
 * trace-unwind needs. Those and the result are valid until the next report. If the sample has none,
 * the result is NULL and its stack counts as cut.
 */
const struct stack_report *joiner_complete(struct joiner *joiner, struct record *record);

/* After a loss on a CPU, what is held may be older than the sample that comes next. */
void joiner_forget(struct joiner *joiner, const struct record *loss);
