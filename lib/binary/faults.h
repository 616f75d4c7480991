/* What went wrong with a binary, kept as plain values until its owner asks. */
#pragma once

#include <stdbool.h>

#include "lib/base/memory.h"

enum fault_kind {
	FAULT_DOUBT, /* the result may well be whole */
	FAULT_MISSING,
	FAULT_WRONG_BUILD,
	FAULT_DAMAGED,
};

struct fault {
	enum fault_kind kind;
	char *subject; /* the file that it is about */
	char *detail; /* the cause, and what to do about it */
};

/* Zeroed, it is empty. */
struct faults {
	VECTOR(struct fault) all;
	size_t taken;
};

void faults_deinit(struct faults *faults);

/* Does nothing if there is one of that kind and subject already. */
void faults_add(struct faults *faults, enum fault_kind kind, const char *subject,
		const char *format, ...) PRINTF_LIKE(4, 5);

/* Gives each fault once. Its texts last as long as the list. */
bool faults_take(struct faults *faults, struct fault *fault);
