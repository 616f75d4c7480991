/* Words for the coded parts of records, as perf script has them. All printers share them. */
#pragma once

#include "lib/base/cursor.h"
#include "lib/model/model.h"

/* Records other than samples, as the --show-*-events options group them. */
enum record_group {
	GROUP_NONE,
	GROUP_TASK,
	GROUP_MMAP,
	GROUP_SWITCH,
	GROUP_NAMESPACE,
	GROUP_CGROUP,
	GROUP_LOST,
	GROUP_THROTTLE,
	GROUP_BPF,
	GROUP_TEXT_POKE,
	RECORD_GROUP_COUNT,
};

enum record_group record_group_of(const struct record *record);

/* A decode error that has a place in the trace, and is printed there. */
static inline bool record_is_trace_error(const struct record *record)
{
	return record->type == RECORD_NOTICE && record->notice.kind == NOTICE_DECODE_ERROR &&
	       record->thread;
}

/* The body of a RECORD_PERF. */
static inline struct cursor record_perf_body(const struct record *record)
{
	return cursor_over(record->perf.body, 0, record->machine->big_endian);
}

/* The paths of control groups, from their records. Zeroed, it is empty. */
struct cgroup_names {
	struct strings paths;
	TABLE(struct cgroup_name {
		uint64_t key[2]; /* the machine and the group */
		string_id path;
	}) groups;
};

void cgroup_names_deinit(struct cgroup_names *names);

/* Takes note of a GROUP_CGROUP record. */
void cgroup_names_add(struct cgroup_names *names, const struct record *record);

/* The path of a sample's group. Empty if it is not known. */
struct bytes cgroup_names_find(struct cgroup_names *names, const struct record *record);

/* The host's name, for a guest too. Empty if it was not recorded. */
struct bytes describe_host(const struct machine *machine);

/* "net", "uts"... by the index in a namespace record. */
const char *describe_namespace(uint64_t index);

/* "r-xp" */
void describe_protection(const struct record_mmap *mmap, struct buffer *out);

/* "2024-05-01 12:00:00.000000" in UTC. The record has a time, and its machine a wall clock. */
void describe_wall_time(const struct record *record, bool nanoseconds, struct buffer *out);

/* "call", "tr end  jcc"..., or else a letter for each flag. With `padded`, in perf's columns. */
void describe_sample_flags(uint64_t flags, bool padded, struct buffer *out);

/* "|OP LOAD|LVL L1 hit|..." */
void describe_data_source(uint64_t source, struct buffer *out);

/* By its bit in the attr's mask. NULL if we have no name for it. */
const char *describe_register(const struct machine *machine, unsigned int bit);

/* The parts of branch.flags. */
struct branch_facts {
	bool mispredicted, predicted, in_transaction, aborted;
	uint16_t cycles;
	const char *type, *speculation, *privilege; /* empty if not recorded */
};

struct branch_facts describe_branch(const struct branch *branch);
