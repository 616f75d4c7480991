/* The x86 instruction at an address, read from its binary once for each frame. */
#pragma once

#include "lib/object/binaries.h"

struct known_instruction {
	string_id bytes, text;
	bool is_known, is_branch;
};

struct instructions {
	struct binaries binaries;
	struct strings strings; /* bytes and texts, up to the next reset */
	uint32_t epoch;
	MEMO(struct known_instruction) by_frame;
};

void instructions_init(struct instructions *instructions, struct model *model,
		       const struct search_paths *paths);
void instructions_deinit(struct instructions *instructions);

/* It is empty if the code is not to be had. It lasts until the model is reset. */
struct instruction {
	struct bytes bytes, text;
	bool is_branch;
};

/* Compiled code is read as it was in the record's thread, at its time. */
struct instruction instructions_at(struct instructions *instructions, const struct record *record,
				   frame_id frame);
