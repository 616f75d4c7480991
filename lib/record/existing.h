/*
 * What was there before a recording began, as the records that the kernel would have written.
 * Each is appended in this host's byte order, and ends with a sample ID of zeroes.
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/model/object.h"

/* What every event of a live recording has in its samples, and so in its sample IDs. */
#define LIVE_SAMPLE_ID \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* The mappings of the kernel and its modules. */
void existing_kernel(struct buffer *out);

/* A process's threads with their names, and its mappings. Nothing if it has gone. */
void existing_process(struct buffer *out, int pid, bool with_data);

void existing_name(struct buffer *out, int pid, int tid, const char *name);

/* The build ID of a file that a process has mapped. Empty if the file is no longer that one. */
struct build_id existing_build_id(int pid, const struct object_identity *file);
