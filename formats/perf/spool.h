/* Copies of records that wait their turn. Past a limit, they wait on disk and not in memory. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/base/error.h"

struct spool_chunk;

/* Zeroed, it is empty. */
struct spool {
	struct spool_chunk *current;
	size_t in_memory; /* chunks */
	bool has_file;
	int fd;
	uint32_t file_slots;
	VECTOR(uint32_t) free_slots;
};

/* Release every hold first. */
void spool_deinit(struct spool *spool);

/*
 * Points `record`, of at most 64 KiB, at a copy in `chunk`. The copy lasts until the next one is
 * made, or while the chunk is held. Copies in one chunk follow each other without a gap.
 */
MUST_CHECK struct error *spool_copy(struct spool *spool, struct bytes *record,
				    struct spool_chunk **chunk);

/* Both let NULL pass. */
void spool_hold(struct spool_chunk *chunk);
void spool_release(struct spool *spool, struct spool_chunk *chunk);
