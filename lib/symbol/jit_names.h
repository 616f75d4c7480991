/*
 * One address may hold different JIT code at different times. This gives each frame in such code a
 * location whose generation says which it was, and names that location.
 */
#pragma once

#include "lib/jit/jit.h"

/* What a frame or stack becomes, for the samples of one process in a span of time. */
struct dated {
	uint32_t id;
	bool has_jit; /* if not, it stays as it is for all */
	bool lacks_name; /* for some of its JIT code */
	uint64_t process, from, until;
};

/* Set the first three, and zero the rest. */
struct jit_names {
	struct model *model;
	struct jit *sources;
	enum name_level level;

	MEMO(struct dated) frames, stacks;
	VECTOR(stack_id) pending;
	struct buffer text;
};

void jit_names_deinit(struct jit_names *jit);

/* Replaces the sample's frames that are in JIT code. */
void jit_names_apply(struct jit_names *jit, struct record *record);
