/*
 * What it takes to decode the records of one perf session: its machine, events and build IDs.
 * The records may come from a file, a pipe or the kernel's ring buffers.
 */
#pragma once

#include "formats/perf/deferred.h"
#include "formats/perf/layout.h"
#include "lib/base/cursor.h"
#include "lib/model/stack.h"

/* A whole record, header included. */
struct perf_raw {
	struct bytes bytes;
	uint64_t offset; /* in the input, for messages */
};

struct perf_id {
	uint64_t id;
	struct event *event;
	int32_t machine_pid, vcpu; /* if the ID is of an event in a guest */
};

/* What the recording lists for a path. See replaced.h. */
struct listed_build_id {
	struct build_id id;
	const char *path; /* of a program or library on the host; else NULL */
	bool is_repeated; /* perf lists a path once for each inode */
	bool has_rivals; /* and with other IDs, as from several containers */
	uint64_t inode, generation; /* if not 0, the only file that has the ID */
	uint64_t last_mapped;
};

struct perf_session {
	struct model *model;
	struct machine *machine;

	VECTOR(struct event *) events;
	TABLE(struct perf_id) ids;
	uint32_t id_rows[256]; /* a cache by low bits, since the kernel counts IDs up */
	size_t time_offset; /* in a sample, if that is the same for all events; else 0 */
	bool has_guest_ids, defers_chains;
	struct deferred_chains deferred;

	struct strings build_id_paths;
	VECTOR(struct listed_build_id) build_ids; /* by the number of the path - 1 */

	/* What the latest record points to. */
	struct machine *origin; /* the machine, or one of its guests */
	struct stack_builder stack;
	VECTOR(struct branch) branches;
	struct buffer words, chain;
};

/* Adds a machine to the model. */
void perf_session_init(struct perf_session *session, struct model *model, bool big_endian);
void perf_session_deinit(struct perf_session *session);

/* Adds an event from its attr and 64-bit IDs, both in the machine's byte order. See attr.c. */
struct event *perf_session_add_event(struct perf_session *session, struct bytes attr,
				     struct bytes ids);

void perf_session_add_id(struct perf_session *session, struct event *event, uint64_t id);

/* Names the events that the recording has not named. See attr.c. */
void perf_session_name_events(struct perf_session *session);

/* NULL if no event has that ID. */
struct event *perf_session_event_by_id(struct perf_session *session, uint64_t id);

/* The event whose layout a kernel record has. NULL if it is too short to say, or names none. */
struct event *perf_record_event(struct perf_session *session, struct bytes record);

/* The row of a kernel record's ID. NULL if it has none that is known. */
const struct perf_id *perf_record_id(struct perf_session *session, struct bytes record);

/* Where an event's samples have the time by which they are ordered, or 0. */
size_t perf_time_offset(const struct event *event);

/* The slow part of perf_record_time(). */
uint64_t perf_find_time(struct perf_session *session, struct bytes record);

/* Decodes any record but those that only describe the file. See decode.c. */
MUST_CHECK struct error *perf_decode(struct perf_session *session, struct perf_raw raw,
				     struct record *record);

/* The part of perf_decode() for samples, whose event it has found. See sample.c. */
MUST_CHECK struct error *perf_decode_sample(struct perf_session *session, struct cursor *body,
					    struct record *record);

/* Whether it is a sample with a deferred user chain that the session does not have. */
bool perf_sample_awaits_chain(struct perf_session *session, struct bytes record);

static inline uint32_t perf_record_type(const struct perf_session *session, struct bytes record)
{
	return load_u32(record.data, session->machine->big_endian);
}

static inline uint16_t perf_record_misc(const struct perf_session *session, struct bytes record)
{
	return load_u16(record.data + 4, session->machine->big_endian);
}

static inline uint16_t perf_record_size(const struct perf_session *session, const uint8_t *record)
{
	return load_u16(record + 6, session->machine->big_endian);
}

/* The time by which a kernel record is ordered, or 0 if it has none. */
static inline uint64_t perf_record_time(struct perf_session *session, struct bytes record)
{
	size_t at = session->time_offset;
	uint64_t time = likely(at && at + sizeof(time) <= record.size &&
			       perf_record_type(session, record) == PERF_RECORD_SAMPLE) ?
				load_u64(record.data + at, session->machine->big_endian) :
				perf_find_time(session, record);

	return time == UINT64_MAX ? 0 : time;
}

static inline struct cursor perf_record_body(const struct perf_session *session,
					     struct perf_raw raw)
{
	struct cursor body = cursor_over(raw.bytes, raw.offset, session->machine->big_endian);

	cursor_skip(&body, PERF_RECORD_HEADER_SIZE);
	return body;
}

/* Reads a pid and a tid. */
static inline struct thread *perf_read_thread(struct perf_session *session, struct cursor *body)
{
	int32_t pid = (int32_t)cursor_u32(body);

	return model_intern_thread(session->model, session->origin, pid, (int32_t)cursor_u32(body));
}

/* Between little-endian order and a big-endian machine's, whose bit fields start at the top. */
void perf_swap_attr(struct buffer *attr, bool to_big_endian);
uint64_t perf_swap_branch_flags(uint64_t flags, bool to_big_endian);
