/*
 * What makes a result less than whole: a missing binary, lost events, a decode error. Library code
 * raises a notice and goes on. The command puts it in its stream, and warns once at its end.
 */
#pragma once

#include "lib/base/strings.h"

/* Stored in streams: add at the end. */
enum notice_kind {
	NOTICE_WARNING, /* the only kind that --strict lets pass */
	NOTICE_MISSING_BINARY,
	NOTICE_WRONG_BUILD,
	NOTICE_DAMAGED_BINARY,
	NOTICE_LOST_EVENTS, /* only in totals: the stream has RECORD_LOST */
	NOTICE_DECODE_ERROR,
	NOTICE_SALVAGED,
	NOTICE_COMMAND_FAILED, /* `code` is the wait status */
	NOTICE_MISSED_CPU,
	NOTICE_MISSED_PROCESS,
	NOTICE_KIND_COUNT,
};

struct notice {
	uint64_t kind; /* enum notice_kind */
	uint64_t count;
	struct bytes subject; /* a binary, a command, an input...; totals are per subject */
	struct bytes detail; /* the cause, and what to do about it */
	uint64_t address, code; /* of a decode error */
};

/* The notices of one kind and subject. */
struct notice_total {
	struct notice_key {
		uint32_t kind;
		string_id subject;
	} key;
	string_id detail; /* of the first */
	uint64_t count;
	bool own; /* no earlier stage of this pipeline can have warned of it */
	bool was_raised; /* by this stage, before any other told of it */
	bool unsent; /* raised, and not yet taken for the stream */

	/* See notices_hold(). */
	bool is_held, is_cured, has_cut_stacks;
};

/* Whatever may learn of something to tell between its uses, such as that a file has changed. */
struct notice_source {
	void (*collect)(struct notice_source *source);
	struct notices *notices; /* NULL unless it has been added, and they still exist */
	struct notice_source *next;
};

/* Zeroed, it is empty. */
struct notices {
	struct strings text;
	TABLE(struct notice_total) totals;
	uint32_t sent; /* no total up to this one is unsent */
	uint32_t held; /* how many totals are */
	struct notice_source *sources;
	uint64_t lost[2]; /* by record_lost.samples_only */
};

void notices_deinit(struct notices *notices);

/* Raises a notice, unless this stage or an earlier one has, for the same kind and subject. */
void notices_raise(struct notices *notices, enum notice_kind kind, const char *subject,
		   const char *format, ...) PRINTF_LIKE(4, 5);

/* Adds to the totals a notice that is a record already. */
void notices_count(struct notices *notices, const struct notice *notice, bool own);
void notices_count_lost(struct notices *notices, uint64_t count, bool samples_only, bool own);

/* A source that is removed is asked one last time. */
void notices_add_source(struct notices *notices, struct notice_source *source);
void notices_remove_source(struct notice_source *source);

/*
 * A stage that looks for binaries again may cure what an earlier one told of them. This takes such
 * a notice, which has been counted, out of the stream, and says whether it did. The notice returns
 * when it is raised again, or else at the end, unless it has been cured and has cut no stack.
 */
bool notices_hold(struct notices *notices, const struct notice *notice);
bool notices_are_held_for(struct notices *notices, const char *subject);
void notices_cure(struct notices *notices, const char *subject);
void notices_blame_for_cut(struct notices *notices, const char *subject);

/* At the end of the input: asks the sources, and settles what is held. */
void notices_collect(struct notices *notices);

/* Takes the next raised notice that the stream has not had yet. */
bool notices_take(struct notices *notices, struct notice *notice);

static inline bool notices_pending(const struct notices *notices)
{
	return notices->sent < notices->totals.count;
}

/* Whether any is of a kind that --strict rejects. */
bool notices_are_serious(const struct notices *notices);

/* A key for scripts, such as "missing-binary". */
const char *notice_kind_name(uint64_t kind);
