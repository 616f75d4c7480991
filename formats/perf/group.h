/*
 * A sample that reads counters, as {a,b}:S records it, stands for one sample of each counter that
 * has moved. Its period is by how much.
 */
#pragma once

#include "formats/perf/session.h"

struct group_count {
	uint64_t key[2]; /* the counter's ID, and the thread if each has its own count */
	uint64_t value;
};

/* Zeroed, it is ready. */
struct group_reads {
	TABLE(struct group_count) counts;
	uint64_t member; /* the next to look at */
};

void group_reads_deinit(struct group_reads *reads);

static inline bool sample_reads_group(const struct record *record)
{
	return sample_has(&record->sample, SAMPLE_READ) &&
	       (record->event->attr.read_format & PERF_FORMAT_ID);
}

/*
 * Makes the sample that of its next member. Call it on the same sample, decoded afresh, until it
 * says that no member is left.
 */
bool group_reads_next(struct group_reads *reads, struct perf_session *session,
		      struct record *record);
