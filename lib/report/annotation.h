/* The weight of one function by source line and by instruction. */
#pragma once

#include "lib/object/binaries.h"
#include "lib/profile/tally.h"
#include "lib/report/wanted.h"

/* A line of the function, or an instruction with its line. Text is in annotation.texts. */
struct annotation_row {
	struct annotation_key {
		uint32_t event;
		uint32_t body; /* 0 for a line; else which copy of the code has the instruction */
		uint64_t address; /* as objdump shows it; of a line, its file << 32 | its number */
	} key;
	struct sums sums;
	string_id function, file, text; /* the function is the real one */
	uint32_t line;
};

/* The code of a real function that is the annotated one, or has it inlined. */
struct annotation_body {
	struct body_key {
		uint64_t start;
		uint32_t binary;
		uint32_t is_whole; /* even instructions without weight are shown */
	} key;
	string_id function;
	uint32_t first, count; /* in annotation.instructions */
};

struct annotation_instruction {
	uint64_t offset, address;
	string_id text;
};

/* Set the first two, and zero the rest. */
struct annotation {
	struct binaries *binaries;
	struct wanted_function function;

	TABLE(struct annotation_row) rows;
	struct strings texts;

	TABLE(struct annotation_body) bodies;
	VECTOR(struct annotation_instruction) instructions;
	uint64_t walk;
};

void annotation_deinit(struct annotation *annotation);
void annotation_add(struct annotation *annotation, const struct tally_entry *entry);

/*
 * Adds the instructions without weight and the text of the lines, and orders the rows: by event,
 * lines before instructions. Nothing can be added afterwards.
 */
void annotation_finish(struct annotation *annotation);
