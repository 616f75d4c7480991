/*
 * Repeats in a later file of a series what the earlier ones said, so that it stands alone. A
 * machine or a thread is told of when a record first needs it, so idle ones cost nothing.
 */
#pragma once

#include "formats/stream/writer.h"

/* Of the notices that have one subject. */
struct recap_subject {
	bool is_known;
	bool is_object; /* they matter only in a file that maps it */
	uint64_t told_in; /* the file that had them last */
};

struct recap_key {
	uint64_t key; /* a thread's serial, or the complement of a machine's number */
};

/* Set `model`, and zero the rest. */
struct recap {
	struct model *model;
	struct stream_writer *writer; /* NULL in the first file, which needs nothing repeated */
	uint64_t file;

	struct strings commands;
	MEMO(bool) announced; /* by event */
	MEMO(struct recap_subject) subjects; /* by the notices' number for the text */
	uint32_t notices_seen;

	TABLE(struct recap_key) told; /* in this file */
	uint64_t last_told;
};

void recap_deinit(struct recap *recap);

/* Another file begins. */
void recap_begin(struct recap *recap, struct stream_writer *writer);

/* Writes what a record depends on. Call it after the model has applied that, for every record. */
void recap_prepare(struct recap *recap, const struct record *record);
