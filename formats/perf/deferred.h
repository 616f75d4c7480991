/*
 * User call chains that the kernel walks later, on the way back to user space. A sample has a
 * cookie in their place, so the reader looks ahead for the record that has the same cookie.
 */
#pragma once

#include "lib/base/cursor.h"
#include "lib/base/table.h"

struct deferred_chain {
	uint64_t cookie;
	struct bytes words; /* little-endian; no data once it has been forgotten */
};

/* Zeroed, it is empty. */
struct deferred_chains {
	TABLE(struct deferred_chain) all;
	uint32_t forgotten;
};

void deferred_chains_deinit(struct deferred_chains *chains);

/* Each takes the body of a PERF_RECORD_CALLCHAIN_DEFERRED. */
void deferred_chains_add(struct deferred_chains *chains, struct cursor body);
void deferred_chains_forget(struct deferred_chains *chains, struct cursor body);

/* NULL if that record has not come. */
const struct deferred_chain *deferred_chains_find(struct deferred_chains *chains, uint64_t cookie);
