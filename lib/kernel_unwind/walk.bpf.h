/*
 * What the parts of the unwinder in the kernel share. Many of their functions are global, because
 * the verifier checks such a function once and not at each call, which keeps loading short. In
 * return it assumes that any pointer argument may be NULL, so each function tests its own.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>

#include <bpf/bpf_helpers.h>

#include "lib/kernel_unwind/report.h"

#define NODE_WORDS 32
#define HINT_SLOTS 4096
#define RECENT_ROW_BITS 10

/* What the callback of bpf_loop() gives. */
enum { LOOP_ON, LOOP_DONE };

const volatile struct walk_settings settings = {};

#define MAP(name, kind, key_type, value_type, count, flags) \
	struct {                                            \
		__uint(type, BPF_MAP_TYPE_##kind);          \
		__uint(key_size, sizeof(key_type));         \
		__uint(value_size, sizeof(value_type));     \
		__uint(max_entries, count);                 \
		__uint(map_flags, flags);                   \
	} name SEC(".maps")

MAP(files, HASH, struct file_key, struct file_entry, FILES_MAX, 0);
MAP(chunks, HASH, struct chunk_key, struct chunk_entry, CHUNKS_MAX, 0);
MAP(places, HASH, struct place_key, struct packed_rule, PLACES_MAX, 0);
MAP(shared, ARRAY, __u32, struct shared_memory, 1, BPF_F_MMAPABLE);

/* What was found before, by the remainder of an ID. A hint is checked each time it is used. */
struct hints {
	__u64 interpreter_of_process[HINT_SLOTS]; /* an address in its code */
	__u64 state_of_thread[HINT_SLOTS]; /* the interpreter's */
};

MAP(hints, ARRAY, __u32, struct hints, 1, 0);

/* An executable mapping. */
struct area {
	__u64 start, end;
	__u64 base; /* the address that the start of its file would have */
	struct file_key file;
	__u32 binary;
	bool is_known, is_vdso;
};

/* A register is read from its slot only when a rule needs it. */
struct tracked_register {
	__u64 value;
	enum { REGISTER_LOST, REGISTER_HELD, REGISTER_IN_SLOT } state;
};

/*
 * The rule that the rows gave for an offset. By the next sample, the program has pushed our tables
 * out of the processor's caches, so a search costs a dozen cache misses, and this costs one.
 */
struct recent_row {
	__u64 generation;
	__u32 offset;
	__u16 binary, rule;
};

_Static_assert(FILES_MAX < 1 << 16 && RULES_MAX <= 1 << 16, "their numbers fit");

struct native_walk {
	__u64 pc, sp;
	__u64 first_sp;
	__u64 floor; /* where a dump of this stack would start */
	struct tracked_register tracked[TRACKED_COUNT];
	struct tracked_register before[TRACKED_COUNT]; /* a rule that may have to be taken back */
	__u8 origin;
	bool pc_is_return, sp_is_least, was_in_vdso;
	bool is_finished; /* trace-unwind would get no further */

	__u64 generation; /* of the tables, when the walk began */
	struct packed_rule rule; /* for `pc` */
};

/* What every interpreter's part is given. */
struct interpreter_walk {
	struct interpreter_layout layout;
	__u64 address; /* of some of its code */
	__u64 base; /* of that mapping */
	__u64 state[64]; /* for its own use */

	struct code_description description;
	__u8 described[2 * CODE_TEXT_MAX + CODE_LINES_MAX];
};

/* Each CPU has one. */
struct walk {
	__u32 is_busy;
	__u32 process, thread;
	__u64 task, mm;
	__u64 node[NODE_WORDS];
	struct area area;
	struct native_walk native;
	struct recent_row recent_rows[1 << RECENT_ROW_BITS];
	struct interpreter_walk interpreter;

	struct stack_report report;
	union report_entry entries[REPORT_ENTRIES_MAX];
};

static __always_inline struct shared_memory *shared_memory(void)
{
	return bpf_map_lookup_elem(&shared, &(__u32){ 0 });
}

static __always_inline struct hints *all_hints(void)
{
	return bpf_map_lookup_elem(&hints, &(__u32){ 0 });
}

/* Both give 0 for what cannot be read. */
static __always_inline __u64 kernel_word(__u64 address)
{
	__u64 word;

	bpf_probe_read_kernel(&word, sizeof(word), (void *)address);
	return word;
}

static __always_inline __u64 user_word(__u64 address)
{
	__u64 word;

	bpf_probe_read_user(&word, sizeof(word), (void *)address);
	return word;
}

/* Adds a word to a hash. */
static __always_inline __u64 mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* The lesser of the two, in a way that the compiler cannot hide from the verifier. */
static __always_inline __u64 at_most(__u64 value, const __u32 limit)
{
	asm volatile("if %0 <= %1 goto +1; %0 = %1" : "+r"(value) : "i"(limit));
	return value;
}

/* Room for the next entry of the report, or NULL. */
static __always_inline union report_entry *next_entry(struct walk *walk)
{
	__u64 used = (__u64)walk->report.frame_count + walk->report.call_count;

	return used < REPORT_ENTRIES_MAX ? &walk->entries[at_most(used, REPORT_ENTRIES_MAX - 1)] :
					   NULL;
}
