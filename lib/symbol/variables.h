/* Names the variables that data addresses lie in. */
#pragma once

#include "lib/field/field.h"
#include "lib/object/binaries.h"

/* Set `binaries` and parse `address`, and zero the rest. */
struct variable_namer {
	struct binaries *binaries;
	struct field address;
	bool was_found, was_missed; /* the address, in some sample */

	/* By address space and address. */
	uint32_t epoch;
	TABLE(struct known_address {
		uint64_t key[2];
		frame_id frame;
	}) known;
};

void variable_namer_deinit(struct variable_namer *namer);

/* Makes the address the sample's target, whose name is that of its variable if it has one. */
void variable_namer_apply(struct variable_namer *namer, struct record *record);

/* Fails if there were samples, and none had the address. */
MUST_CHECK struct error *variable_namer_finish(struct variable_namer *namer);
