/*
 * Walks x86 code as a trace directs it. Each run of instructions up to a branch is decoded once, so
 * that a branch costs one look-up.
 */
#pragma once

#include "lib/disasm/disasm.h"
#include "lib/hwtrace/decoder.h"

#define RETURN_STACK_SIZE 64 /* the processor's own */

/*
 * Instructions in a line. The last is a branch or a write to CR3, unless the line is too long or
 * the code ends.
 */
struct block {
	struct block_key {
		uint64_t start;
		uint32_t stamp, isa;
	} key;
	uint64_t target;
	uint64_t since, until; /* when this code was there */
	uint32_t followers[2]; /* the rows that came next last time: not taken, and taken */
	uint16_t last; /* from `start` */
	uint16_t count;
	uint16_t flags; /* enum sample_flag, of the branch */
	uint8_t size; /* of the last instruction */
	uint8_t flow; /* enum x86_flow */
	bool is_direct;
	bool pushes_return;

	/*
	 * Its flow, if run_known_blocks() may pass it: its code never changes, and it needs an
	 * outcome or leads straight to a block that does. Otherwise X86_PLAIN.
	 */
	uint8_t known_flow;
};

/* Blocks lie in the order in which they first ran, which suits the processor's caches. */
struct block_cache {
	TABLE(struct block) blocks;
	uint32_t latest; /* its row */
	bool was_taken;
};

struct walk {
	struct decoding *decoding;
	struct context context;
	uint64_t ip; /* the next instruction; 0 if it is not known, or tracing is off */
	uint16_t flags; /* that every branch has for now */
	bool has_failed; /* and has not found its feet since */
	bool has_paged; /* a PIP packet has come since the last target */
	bool is_quick; /* no code is read: the walk goes from one stated address to the next */
	bool times_instructions; /* each is sampled with its own time, and not its branch's */
	uint64_t missing_code; /* the last that was met since the PSB: its calls are not known */
	struct block rest; /* the branch of a block whose other instructions have had their step */

	/* A packet's time holds from the branch that it decides, not for the direct ones before. */
	uint64_t time, packet_time;
	uint64_t instructions, cycles, packet_cycles; /* that no step has had yet */
	uint64_t all_instructions; /* that steps have had */
	uint64_t stale_cycles; /* up to a branch that was not taken; they wait for the next count */

	uint64_t outcomes; /* of conditional branches; the oldest is the highest */
	unsigned int outcome_count;
	uint64_t returns[RETURN_STACK_SIZE];
	unsigned int return_top, return_count;
};

void block_cache_release(void *cache);

/* Adds a step, with the time and the counts so far. */
void walk_add_step(struct walk *walk, struct step step);

/* From now on, steps have the time of the latest packet. */
void walk_catch_up(struct walk *walk);

static inline void walk_set_flag(struct walk *walk, uint16_t flag, bool value)
{
	walk->flags = (uint16_t)(value ? walk->flags | flag : walk->flags & ~flag);
}

/* A packet has stated the ip. In a quick walk, that is all that shows of the instructions. */
static inline void walk_note_address(struct walk *walk)
{
	if (unlikely(walk->is_quick) && walk->ip)
		walk_add_step(walk, (struct step){ .kind = STEP_SIGHTING, .from = walk->ip });
}

/* Adds an error, and waits for the next packet that has an address. */
void walk_fail(struct walk *walk, enum trouble trouble);

/* Each of these needs an `ip`, and may fail. */

bool walk_is_at_vm_entry(const struct walk *walk);

/* Takes the outcomes of TNT packets. Those after an indirect branch wait for its target. */
void walk_outcomes(struct walk *walk, uint64_t outcomes, unsigned int count);

/* Goes to the next indirect branch, and on to its target. */
void walk_to_target(struct walk *walk, uint64_t target);

/* Uses the outcomes that waited for that target. */
void walk_resume(struct walk *walk);

/* Goes to the branch that turns tracing off. The target may be 0. */
void walk_to_end(struct walk *walk, uint64_t target);

/* Goes up to an address. If `is_doubtful`, it jumps there rather than fail. */
void walk_to_address(struct walk *walk, uint64_t address, bool is_doubtful);
