/* What the unwinder in the kernel is given: its settings, and the contents of its maps. */
#pragma once

#include "lib/interpreter/layout.h"

/* Rules are packed when they are first needed, for a chunk of a file at a time. */
#define CHUNK_BITS 17
#define CHUNK_SIZE (1U << CHUNK_BITS)

/*
 * A row has an offset in its chunk in the high bits, and in the low bits the number of the rule
 * that holds from there on. A rule that is costly to find, or holds for one address only, is in no
 * row. It is a "place": an entry of a hash map, which the recorder adds when a walk asks for that
 * address.
 */
#define RULE_BITS (32 - CHUNK_BITS)

/* When one of these is reached, all tables are emptied. */
#define FILES_MAX 4096
#define CHUNKS_MAX 8192
#define PLACES_MAX 16384
#define RULES_MAX (1U << RULE_BITS)
#define ROWS_MAX (1U << 22)

/* Sizes of the arrays in struct shared_memory. */
#define JITDUMP_SLOTS 1024
#define CODE_SLOTS 65536

/* The registers that are followed from frame to frame, beside the stack pointer. */
enum tracked {
	TRACKED_FP,
	TRACKED_BASE, /* where code that realigns the stack keeps the old pointer */
	TRACKED_RETURN,
	TRACKED_COUNT,
};

enum packed_method {
	PACKED_BY_PLACE, /* in a row: look the address up among the places */
	PACKED_UNKNOWN, /* only trace-unwind can go on */
	PACKED_END,
	PACKED_FROM_SP,
	PACKED_FROM_FP,
	PACKED_FROM_BASE,
	PACKED_FRAMELESS,
	PACKED_FRAME_POINTER,
	PACKED_SIGNAL_FRAME,
};

enum packed_flag {
	PACKED_IS_DERIVED = 1 << 0, /* it must lead to a place that is after a call */
	PACKED_IS_AFTER_CALL = 1 << 1, /* a call comes just before this place */
	PACKED_IS_PLANTED = 1 << 2, /* see RULE_PLANTED */
	PACKED_IS_GO_INTERRUPT = 1 << 3,
};

/* A struct rule, as far as it concerns the tracked registers. It has no padding. */
struct packed_rule {
	__s32 cfa_offset;
	__s32 slots[TRACKED_COUNT]; /* from the canonical frame address */
	__u8 saved, lost; /* bits for the registers that have a slot, and that are gone */
	__u16 flags; /* enum packed_flag */
	__u8 method; /* enum packed_method */
	__u8 end; /* enum stack_end; of a guess, what its failure means */
	__u8 origin; /* enum frame_origin of the caller */
	__u8 zero;
};

/* One version of one file, whoever maps it and wherever. The vDSO's is all zeroes. */
struct file_key {
	__u64 inode, size, changed_seconds;
	__u32 changed_nanoseconds, device;
};

/* Stands for a binary where a file holds only what a runtime has compiled. */
#define BINARY_OF_JIT 0

struct file_entry {
	__u32 binary, zero;
	struct interpreter_layout interpreter;
};

struct chunk_key {
	__u32 binary, index;
};

struct chunk_entry {
	__u32 first_row, row_count;
};

/* What is looked up at an offset. */
enum lookup {
	LOOKUP_ROW,
	LOOKUP_PLACE,
	LOOKUP_RETURN_PLACE, /* the offset is one byte before a return address */
};

/* Its value is a struct packed_rule. */
struct place_key {
	__u64 offset;
	__u32 binary;
	__u32 lookup; /* enum lookup */
};

/* Memory that the recorder and the program both map. */
struct shared_memory {
	__u64 generation; /* goes up before rows and rules are overwritten */
	__u32 has_jitdump[JITDUMP_SLOTS]; /* process IDs, each at its remainder */
	__u64 described[CODE_SLOTS]; /* the codes that the recorder has had, likewise */
	struct packed_rule rules[RULES_MAX];
	__u32 rows[ROWS_MAX];
};

/* Where the running kernel keeps things, in bytes from the start of each structure. */
struct kernel_offsets {
	__u32 task_flags, task_mm, task_thread_pointer, task_events;
	__u32 mm_tree, mm_vdso, mm_start_code;
	__u32 node_slots, gap_node_slots;
	__u32 area_start, area_end, area_mm, area_flags, area_file, area_page;
	__u32 file_inode;
	__u32 inode_number, inode_size, inode_seconds, inode_nanoseconds, inode_filesystem;
	__u32 filesystem_device;
	__u32 context_events, event_link, event_parent, event_id;
};

/* Where a run of 64-bit words has the registers. */
struct register_words {
	__u32 pc, sp, tracked[TRACKED_COUNT];
};

/* The values of enum stack_end and enum frame_origin that the program gives of its own accord. */
struct model_values {
	__u8 root, too_short, no_cfi, bad_address, too_deep;
	__u8 by_registers, by_rule, by_frame_pointer;
};

struct walk_settings {
	struct kernel_offsets kernel;
	struct register_words at_entry; /* in pt_regs */
	struct register_words in_signal_frame; /* from the stack pointer of the trampoline */
	struct model_values values;
	__u32 compat_word, compat_mask, compat_value; /* see struct arch_syscalls */
	__u32 page_bits, dump_size;
	__u64 code_mask;
	__u8 call_pushes, record_is_anywhere, trampoline_is_in_vdso; /* see struct arch_frames */
	__u8 is_system_wide, always_dumps;
};
