/* Follows the paths through some code, and comes to each instruction once. */
#pragma once

#include "lib/base/table.h"
#include "lib/unwind/code/path.h"

/* A search gives up after this many instructions. */
#define EXPLORE_INSTRUCTIONS_MAX 16384

/* Machine code around a place of interest. */
struct code {
	const struct arch *arch;
	struct bytes bytes;
	uint64_t address; /* of the first byte */
	uint64_t function_start, function_end; /* each is 0 if it is not known */

	/* May be NULL. The name of the function or stub that starts at an address, or NULL. */
	const char *(*name_at)(void *context, uint64_t address);
	void *context;
};

bool code_can_be_decoded(const struct arch *arch);
bool code_decode(const struct code *code, uint64_t address, struct instruction *instruction);

/* Whether the call at an address is known not to return, by its target or by its place. */
bool code_call_is_last(const struct code *code, uint64_t address, const struct instruction *call);

/* Set `code` and `stays_in_function`, and zero the rest. */
struct explorer {
	struct path path; /* at the instruction, which has not run yet */
	struct instruction instruction;
	bool gave_up; /* on some path, or on all */

	const struct code *code;
	bool stays_in_function, is_under_way;
	TABLE(struct visit {
		uint64_t address;
		struct value sp;
		uint32_t call_count;
	})
	visits;

	/* A call may never return, so what follows one waits until no other path is left. */
	VECTOR(struct path) branches, after_calls;
	size_t calls_resumed;
};

void explorer_deinit(struct explorer *explorer);

/* Adds a path to follow. */
void explorer_add(struct explorer *explorer, const struct path *path);

/* Moves on to an instruction that it has not come to before. False if there is none. */
bool explorer_next(struct explorer *explorer);
