/* What the parts of the perf.data writer share. */
#pragma once

#include "formats/perf/encode.h"
#include "formats/perf/session.h"
#include "formats/perf/write/writer.h"

/* An event as the file describes it. */
struct written_event {
	const struct event *event;
	VECTOR(uint64_t) ids; /* never empty, and no other event has any of them */
	uint64_t sample_type;
	bool settled; /* sample_type is in use, and cannot change any more */
};

struct perf_writer {
	struct model *model;
	struct sink *sink;
	const struct machine *machine; /* the first, whose header and byte order the file has */
	struct perf_encoder to;
	bool seeks;

	VECTOR(struct written_event) events; /* by id - 1 */
	TABLE(struct perf_id) ids;
	bool has_mappings; /* text, for one, has none */
	bool is_unwound; /* trace-unwind has been at the samples */

	/* In pipe mode, records wait here until the first sample shows what samples are like. */
	struct buffer held;
	size_t events_sent;

	struct strings build_id_keys;
	struct buffer build_ids, words;
	uint64_t time, round_start;
};

/* Starts a record. The result is for perf_end_record(). */
static inline size_t perf_begin_record(struct perf_encoder to, uint32_t type, uint16_t misc)
{
	size_t start = to.out->size;

	perf_put_u32(to, type);
	perf_put_u16(to, misc);
	perf_put_u16(to, 0);
	return start;
}

/* If the record is too long for its header to say, takes it back and returns false. */
static inline bool perf_end_unpadded_record(struct perf_encoder to, size_t start)
{
	size_t size = to.out->size - start;

	if (size > UINT16_MAX) {
		to.out->size = start;
		return false;
	}
	store_le16(to.out->data + start + 6,
		   to.big_endian ? __builtin_bswap16((uint16_t)size) : (uint16_t)size);
	return true;
}

static inline bool perf_end_record(struct perf_encoder to, size_t start)
{
	buffer_fill(to.out, 0, -(to.out->size - start) % 8);
	return perf_end_unpadded_record(to, start);
}

/* records.c: false if the record was too long. One that the format lacks is left out. */
bool perf_put_record(struct perf_writer *writer, const struct record *record);

/* header.c */
void perf_add_new_events(struct perf_writer *writer);
void perf_settle_event(struct perf_writer *writer, struct written_event *written,
		       const struct sample *first);
void perf_note_build_id(struct perf_writer *writer, const struct record *mmap);

/* The events that have not been sent, and the first time also the features, as records. */
void perf_put_pipe_header(struct perf_writer *writer);

/* The features and attrs that follow the data, and into `header` what points to them. */
void perf_put_file_trailer(struct perf_writer *writer, struct buffer *header);
