/* What the files of a spanner share. Functions are in spanner.c unless a heading names another. */
#pragma once

#include <sys/queue.h>

#include "lib/span/annex.h"
#include "lib/span/event.h"
#include "lib/span/spanner.h"

/* An open span, with the samples that fell inside it. */
struct enclosure {
	TAILQ_ENTRY(enclosure) link;
	struct track *track;
	VECTOR(struct record *) held;
};

struct opening {
	struct record *record;
	struct enclosure *enclosure; /* or NULL */
	string_id call; /* 0 for a switch */
	bool is_probed; /* as its role says */
	bool preempted, confirmed; /* of a switch; RECORD_SWITCH confirms it */
};

/* A thread, by its ID alone, which is all that sched_switch says of the next one. */
struct track {
	const struct machine *machine;
	int32_t tid;
	VECTOR(struct opening) open; /* the oldest first */
	bool has_switched;
	struct record *wakeup; /* the last, if no wait has used it */
	TAILQ_HEAD(, enclosure) enclosures; /* the oldest first */
};

struct track_key {
	uint32_t machine;
	int32_t tid;
};

struct machine_state {
	uint64_t now; /* the latest time of its records */
	struct event *switch_event; /* for switches without a sample */
	bool has_wakeups;
	bool is_in_namespace; /* its tracepoints have other thread IDs than its samples */
};

struct spanner {
	struct model *model;
	struct span_plan *plan;
	span_writer *write;
	void *context;

	TABLE(struct track_row {
		struct track_key key;
		struct track *track;
	}) tracks;
	TABLE(struct kernel_id {
		struct track_key key;
		int32_t tid;
	}) kernel_ids; /* in a namespace: the IDs of samples, by those of tracepoints */
	MEMO(struct machine_state) machines;
	struct keyed *keyed; /* NULL without a key */

	bool has_switch_records, switched_out, switched_in;
	uint64_t latest; /* the time of the last record that was passed on */
	size_t held_size; /* of all enclosures */
	struct annex annex, call_annex, inner_annex; /* one may be read while the next is filled */
	struct stack_builder builder;
	struct span_counts counts;
};

/* How a span that is open comes to its end. */
enum ending {
	ENDS_CLOSED,
	ENDS_UNCLOSED, /* its thread or its recording is over */
	ENDS_UNKNOWN, /* its end may have been missed */
};

static inline struct machine_state *machine_state(struct spanner *spanner,
						  const struct machine *machine)
{
	return memo_at(&spanner->machines, 0, machine->id);
}

/* Whether it is that host or a guest of it. NULL stands for all. */
static inline bool machine_is_among(const struct machine *machine, const struct machine *host)
{
	return !host || machine_host(machine) == host;
}

struct track *track_of(struct spanner *spanner, const struct machine *machine, int32_t tid);
void track_open(struct spanner *spanner, struct track *track, const struct record *record,
		struct opening opening);
void track_remove(struct track *track, size_t index);

/* Starts the fields of a span in spanner.annex, and gives it with its period. */
struct record span_begin(struct spanner *spanner, const struct record *opening, uint64_t end);

/* Attaches the annex, and sends the span where the plan has it go. It ends the enclosure. */
void span_end(struct spanner *spanner, struct record *span, enum ending ending,
	      struct enclosure *enclosure);

/* Ends a span that nothing has closed. It is written if the plan keeps those, and else counted. */
void span_give_up(struct spanner *spanner, const struct opening *opening, enum ending ending);

void spanner_write(struct spanner *spanner, struct record *record);

/* waits.c */

void waits_add_switch_sample(struct spanner *spanner, const struct record *record,
			     const struct span_role *role);
void waits_add_switch(struct spanner *spanner, const struct record *record);
void waits_add_wakeup(struct spanner *spanner, const struct record *record,
		      const struct span_role *role);

/* Ends the thread's open waits, which were not seen to close. */
void waits_end(struct spanner *spanner, struct track *track, enum ending ending);

/* keyed.c */

struct keyed *keyed_create(void);
void keyed_destroy(struct keyed *keyed);

/* A sample that opens or closes by a key. With `is_call`, it is a call that has just returned. */
void keyed_add(struct spanner *spanner, const struct record *record, const struct span_role *role,
	       bool is_call);
void keyed_end(struct spanner *spanner, const struct machine *host, enum ending ending);
void keyed_keep(struct spanner *spanner);

/* inside.c */

/* NULL unless the plan keeps what falls inside the span that this sample opens. */
struct enclosure *enclosure_open(struct spanner *spanner, const struct record *opening,
				 const struct span_role *role);

/* Writes its samples with the span's fields, or drops them if that is NULL. It may be NULL too. */
void enclosure_close(struct spanner *spanner, struct enclosure *enclosure,
		     const struct record *span);

/* Keeps a sample for the oldest span that is open in its thread, if there is one. */
void enclosures_hold(struct spanner *spanner, const struct record *sample);
