/*
 * One step of a recording, as readers give it and writers take it. What a record points to is
 * valid until the next read; record_clone() makes one that lasts.
 */
#pragma once

#include "lib/model/event.h"
#include "lib/model/notice.h"
#include "lib/model/sample.h"
#include "lib/model/thread.h"

enum record_type {
	RECORD_END, /* the input has ended, whole */
	RECORD_RESET, /* the model is about to be reset: see model_reset() */
	RECORD_SEGMENT, /* another recording follows, and time starts over */
	RECORD_MACHINE, /* announces record.machine */
	RECORD_EVENT, /* announces record.event */

	RECORD_SAMPLE,
	RECORD_MMAP,
	RECORD_COMM,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_SWITCH,
	RECORD_KSYMBOL,
	RECORD_TEXT_POKE,
	RECORD_LOST,
	RECORD_AUX_DATA,
	RECORD_PERF,
	RECORD_FEATURE,
	RECORD_NOTICE,
	RECORD_COMMAND,
	RECORD_MACHINE_END, /* nothing more will come from record.machine, a host, or its guests */
	RECORD_UNKNOWN, /* from a later release, to be passed on */

	RECORD_TYPE_COUNT,
};

/* In the bodies below, a number is 64 bits wide, so that one table can encode them all. */

struct record_mmap {
	struct thread *owner;
	struct object *object;
	uint64_t start, size, offset; /* as perf has them */
	uint64_t prot, flags;
	uint64_t is_mmap2;
};

/* With PERF_RECORD_MISC_COMM_EXEC in `misc`, the process starts a new image. */
struct record_comm {
	struct thread *owner;
	struct bytes name;
};

/* A fork or an exit. */
struct record_task {
	struct thread *child, *parent;
};

/* `misc` says whether it is a switch out, and whether the thread was preempted. */
struct record_switch {
	struct thread *other; /* the next or previous thread, in CPU-wide recordings; else NULL */
};

struct record_ksymbol {
	uint64_t address, size, kind, flags;
	struct bytes name;
};

struct record_text_poke {
	uint64_t address;
	struct bytes before, after;
};

struct record_lost {
	uint64_t count;
	uint64_t id;
	uint64_t samples_only; /* PERF_RECORD_LOST_SAMPLES, not PERF_RECORD_LOST */
};

/* Hardware trace bytes. They are exempt from time order. The envelope has the CPU or thread. */
struct record_aux_data {
	uint64_t queue; /* the index of the AUX buffer */
	uint64_t offset; /* of the first byte, in all that the buffer ever held */
	uint64_t reference;
	uint64_t remaining; /* bytes of the same perf record that the next ones carry */
	struct bytes data;
};

/* A perf record that has no type here, less its header and sample ID. */
struct record_perf {
	uint64_t kind; /* PERF_RECORD_* */
	struct bytes body; /* in the machine's byte order */
};

/* The command line of a stage that the stream has passed. */
struct record_command {
	struct bytes arguments; /* each ends with a NUL */
};

struct record {
	enum record_type type;
	bool has_time, has_cpu;
	bool late; /* its time is before that of an earlier record */
	uint16_t misc; /* of the perf record; the low bits are an enum cpu_mode */
	uint32_t cpu;
	uint64_t time;
	struct machine *machine; /* NULL only for markers, notices, commands and unknown records */
	struct thread *thread; /* the one that ran; NULL if not recorded */
	struct event *event; /* never NULL for a sample */
	struct bytes tail; /* what a later release added to the body, to be passed on */

	union {
		struct sample sample;
		struct record_mmap mmap;
		struct record_comm comm;
		struct record_task task;
		struct record_switch context_switch;
		struct record_ksymbol ksymbol;
		struct record_text_poke text_poke;
		struct record_lost lost;
		struct record_aux_data aux_data;
		struct record_perf perf;
		struct feature feature;
		struct notice notice;
		struct record_command command;
		uint64_t unknown_tag; /* the body is in `tail` */
	};
};

/* Zeroes a record. Compilers do that with a string instruction, which is slower at this size. */
static inline void record_clear(struct record *record)
{
	uint8_t *bytes = (uint8_t *)record;

#pragma GCC unroll 16
	for (size_t at = 0; at < sizeof(*record); at += 64)
		memset(bytes + at, 0, min(64, sizeof(*record) - at));
}

static inline enum cpu_mode record_mode(const struct record *record)
{
	return record->misc & 7;
}

/* The parts of sample.weight. */
struct weights {
	uint64_t weight;
	bool has_latencies; /* else they are 0 */
	uint16_t instruction_latency, retire_latency;
};

struct weights record_weights(const struct record *record);

#define MISC_FILTERED_ON_PURPOSE (1 << 15)

/* perf also writes a RECORD_LOST for the samples that its --filter was asked to drop. */
static inline bool record_is_loss(const struct record *record)
{
	return record->type == RECORD_LOST &&
	       !(record->lost.samples_only && (record->misc & MISC_FILTERED_ON_PURPOSE));
}

/* The members of a body other than a sample's, for code that treats all types alike. */
struct record_member {
	enum { MEMBER_END, MEMBER_NUMBER, MEMBER_BYTES, MEMBER_THREAD, MEMBER_OBJECT } kind;
	uint16_t offset; /* in struct record */
	bool optional; /* a thread that may be NULL */
};

/* In the order in which streams store them, up to a MEMBER_END. */
const struct record_member *record_members(enum record_type type);

#define record_member_at(record, member, type) (*(type *)((char *)(record) + (member)->offset))

/* A deep copy in one block, for free(). To hold it across a reset, see model_keep(). */
struct record *record_clone(const struct record *record);
