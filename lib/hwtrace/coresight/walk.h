/*
 * Walks Arm code as the committed elements of an ETMv4 or ETE trace direct it. Each run of
 * instructions up to a waypoint is decoded once.
 */
#pragma once

#include "lib/hwtrace/coresight/ranges.h"
#include "lib/hwtrace/coresight/waypoint.h"

#define ETM_RETURNS_MAX 16 /* no tracer keeps more */

enum element_kind {
	/* Units of work, which can be committed and taken back. */
	ELEMENT_ATOM, /* the code ran up to a waypoint; `flag` is whether that was taken */
	ELEMENT_SOURCE, /* it ran up to a branch at `address`, which was taken */
	ELEMENT_EXCEPTION, /* `number`, before `address`; with `flag`, a branch just went there */
	ELEMENT_GAP, /* it came to `address` by a way that was not traced */
	ELEMENT_IDLE, /* nothing that shows in the flow of control */
	ELEMENT_LAST_UNIT = ELEMENT_IDLE,

	ELEMENT_ADDRESS,
	ELEMENT_CONTEXT,
	ELEMENT_EXCEPTION_RETURN,
	ELEMENT_TRACE_ON,
	ELEMENT_SYNC,
	ELEMENT_TIMESTAMP, /* `ticks`, and `number` cycles */
	ELEMENT_CYCLES,
};

struct element {
	uint8_t kind; /* enum element_kind */
	bool flag, is_thumb;
	uint32_t number;
	union {
		uint64_t address, ticks;
		etmv4_context_t context;
	};
};

/* Instructions in a line. The last is a waypoint, unless the line is too long or the code ends. */
struct etm_block {
	struct etm_block_key {
		uint64_t start;
		uint32_t stamp;
		uint16_t isa, counts_waits;
	} key;
	uint64_t since, until; /* when this code was there */
	struct waypoint last;
	uint16_t count, size;
};

/* A decoder's cache. Zeroed, it is empty. */
struct etm_blocks {
	TABLE(struct etm_block) all;
	uint32_t guesses[1 << 14]; /* rows, by the low bits of their address */
};

struct arm_address {
	uint64_t address;
	enum isa isa;
};

/* It starts zeroed, but for `ranges`. */
struct etm_walk {
	struct ranges *ranges;
	struct arm_address next;
	bool has_address, has_context, is_64_bit;
	bool may_return; /* unless an address comes, the last branch went to the latest return */
	struct arm_address returns[ETM_RETURNS_MAX];
	unsigned int return_top, return_count;
	uint64_t missing_code; /* the last that was met: its calls are not known */
};

void etm_blocks_release(void *blocks);

void etm_walk_take(struct etm_walk *walk, const struct element *element);

/* Takes atoms as that many elements. The oldest is the lowest bit. */
void etm_walk_take_atoms(struct etm_walk *walk, uint32_t atoms, unsigned int count);
