/* The x86 instruction at a sample's address, read from its binary once for each frame. */
#pragma once

#include "lib/jit/jit.h"
#include "lib/object/binaries.h"

struct known_instruction {
	string_id bytes, text;
	bool is_known;
};

struct instructions {
	struct binaries binaries;
	struct jit *jit;
	struct strings strings; /* bytes and texts, up to the next reset */
	uint32_t epoch;
	MEMO(struct known_instruction) by_frame;
};

void instructions_init(struct instructions *instructions, struct model *model,
		       const struct search_paths *paths);
void instructions_deinit(struct instructions *instructions);

/*
 * Gives a sample its `insn`, and returns that as text. Both are empty if the code is not to be had.
 */
struct bytes instructions_fetch(struct instructions *instructions, struct record *record);
