/* The unwind tables of 32-bit Arm: .ARM.exidx, and the .ARM.extab entries that it points to. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/unwind/state.h"

#define EXIDX_ENTRY_SIZE 8

struct exidx {
	struct bytes segment; /* the file, from the start of the segment that holds both tables */
	uint32_t segment_vaddr, index_vaddr;
	uint32_t count;
	bool big_endian;
};

/* Empty if the binary has none. */
struct exidx exidx_of_binary(const struct binary *binary);

/* Whether the tables say how to unwind from an address. */
bool exidx_covers(const struct exidx *exidx, uint32_t vaddr);

/* Moves `state`, which is at `vaddr`, to the caller and gives STEP_TAKEN; or gives why not. */
enum stack_end exidx_step(const struct exidx *exidx, uint32_t vaddr, struct unwind_state *state);
