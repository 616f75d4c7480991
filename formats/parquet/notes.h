/* What a file of ours says about itself, in its metadata. */
#pragma once

#include "formats/parquet/file.h"
#include "lib/model/notice.h"

struct time_span {
	/* Of the rows, in microseconds. If none has a time, `earliest` is above `latest`. */
	int64_t earliest, latest;
	/* Of the samples, on the recording's clock. They tell apart files whose rows are equal. */
	uint64_t first_sample, last_sample;
};

/* `interval` is in nanoseconds. */
void parquet_add_notes(struct parquet_file *file, const struct notices *notices, uint64_t interval,
		       struct time_span span);

/*
 * Fails unless the file starts and ends as Parquet does. Otherwise says whether it tells of lost
 * events, missing binaries or the like. It reads only the two ends.
 */
MUST_CHECK struct error *parquet_check(const char *path, bool *has_problems);
