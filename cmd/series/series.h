/* --switch-output: writes a stage's stream as a series of files, each of which stands alone. */
#pragma once

#include "cmd/common/stage.h"
#include "cmd/series/recap.h"

/* Zeroed, there is one file. */
struct series {
	uint64_t duration, size; /* of each file; at most one is set */

	struct stage *stage;
	struct recap recap;
	char *path; /* as -o gave it */
	uint64_t number; /* of the open file, from 1 */
	uint64_t wall_time; /* in its name, or 0 */
	uint64_t flushed, file_size; /* before and after compression, when last looked at */

	/* Of its first record that has a time: that time, where it is, and when we wrote it. */
	bool has_begun;
	uint64_t first_time, first_offset, begun_at;
};

option_parser option_series; /* struct series, from a time such as 1m or a size such as 100M */

static inline bool series_is_wanted(const struct series *series)
{
	return series->duration || series->size;
}

/*
 * If one is wanted, stage_write() writes a series from now on. The stage is open, and must keep the
 * address spaces of processes. It exits unless the output is a file.
 */
void series_start(struct series *series, struct stage *stage);

/* After stage_finish(). */
void series_deinit(struct series *series);
