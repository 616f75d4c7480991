/* What a file of ours says about itself, in its metadata. */
#pragma once

#include "formats/parquet/file.h"
#include "lib/model/notice.h"

/* In microseconds. A file without any time has `earliest` above `latest`. */
struct time_span {
	int64_t earliest, latest;
};

/* `interval` is in nanoseconds. */
void parquet_add_notes(struct parquet_file *file, const struct notices *notices, uint64_t interval,
		       struct time_span span);

/*
 * Fails unless the file starts and ends as Parquet does. Otherwise says whether it tells of lost
 * events, missing binaries or the like. It reads only the two ends.
 */
MUST_CHECK struct error *parquet_check(const char *path, bool *has_problems);
