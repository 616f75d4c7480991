/* Writes the packets of a Perfetto trace: tracks, slices on them, and samples. */
#pragma once

#include "formats/perfetto/interning.h"
#include "formats/perfetto/schema.h"
#include "lib/base/sink.h"

typedef uint32_t track_id;

struct timeline_track {
	struct timeline_key {
		uint32_t machine;
		int32_t pid, tid;
		string_id name; /* of a track under a thread; else 0 */
		uint64_t is_process;
	} key;
	uint64_t comm_stamp; /* of the name that it was last described with */
	uint32_t depth; /* how many slices are open */
	uint64_t last_time;
};

/* Set `sink` and `interning.archive`, and zero the rest. */
struct timeline {
	struct sink *sink;
	struct interning interning;
	struct buffer annotations; /* for the next slice, which empties it */

	TABLE(struct timeline_track) tracks;
	struct strings track_names;
	MEMO(uint64_t) counts; /* by CPU, the weights so far */
	bool has_started, has_samples;
};

void timeline_deinit(struct timeline *timeline);

/* A thread's own track, or with a name one under it. The thread may be NULL. */
track_id timeline_track(struct timeline *timeline, const struct thread *thread, const char *name);

/* `kind` is one of ANNOTATION_UNSIGNED, _SIGNED and _POINTER. */
void timeline_annotate_number(struct timeline *timeline, const char *name, uint32_t kind,
			      uint64_t value);
void timeline_annotate_text(struct timeline *timeline, const char *name, struct bytes text);

void timeline_begin(struct timeline *timeline, track_id track, uint64_t time, struct bytes name);
void timeline_mark(struct timeline *timeline, track_id track, uint64_t time, struct bytes name);

/* Ends the innermost open slice, if there is one. */
void timeline_end(struct timeline *timeline, track_id track, uint64_t time);

/* Ends all open slices, at the last time that the track has seen. */
void timeline_end_all(struct timeline *timeline, track_id track);

void timeline_sample(struct timeline *timeline, const struct record *record, uint64_t time,
		     uint64_t weight);
