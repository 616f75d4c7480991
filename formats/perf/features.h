/* Header features and build IDs: what they say of the machine, its events and its binaries. */
#pragma once

#include "formats/perf/session.h"

/* Stores a feature in the session's machine, and takes from it what the model has a place for. */
void perf_add_feature(struct perf_session *session, const struct feature *feature);

/* Takes the names of events from the machine's features. */
void perf_describe_events(struct perf_session *session);

/* Reads one build-ID record, as the feature and pipe mode have them. */
void perf_add_build_id(struct perf_session *session, struct cursor *cursor);

/* What the recording lists for an object's path, or NULL. */
struct listed_build_id *perf_listed_build_id(struct perf_session *session,
					     const struct object_identity *identity);

/* Gives an object the build ID that the recording lists for it, if it does. */
void perf_find_build_id(struct perf_session *session, struct object_identity *identity);

/* Reads a string as features have them: a 32-bit size, and text padded with NULs. */
static inline struct bytes perf_read_string(struct cursor *cursor)
{
	return bytes_until_nul(cursor_bytes(cursor, cursor_u32(cursor)));
}
