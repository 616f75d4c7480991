/* One file of a recording, cut into records. Those that perf record -z packed come out too. */
#pragma once

#include "formats/perf/session.h"
#include "lib/base/source.h"

/* Set the first three, and zero the rest. */
struct perf_part {
	const struct perf_session *session;
	struct source *source;
	uint64_t end; /* the offset at which records stop; UINT64_MAX for the end of the source */

	bool has_messages; /* of perf's own, between the records */

	/* All compressed records of a file are one zstd stream, and a record can span them. */
	struct ZSTD_DCtx_s *zstd;
	struct bytes packed; /* what is left of the latest */
	uint64_t packed_offset;
	bool has_output; /* zstd filled its buffer, so more may be waiting */
	struct buffer unpacked;
	size_t taken; /* of `unpacked` */
};

void perf_part_deinit(struct perf_part *part);

/*
 * The next record, or no bytes at the end. Unless it `lasts`, it is valid only until the next call
 * on this part.
 */
MUST_CHECK struct error *perf_part_next(struct perf_part *part, struct perf_raw *raw, bool *lasts);

/* Takes the bytes that follow a record, such as AUX data. */
MUST_CHECK struct error *perf_part_take(struct perf_part *part, uint64_t size, struct bytes *bytes);
