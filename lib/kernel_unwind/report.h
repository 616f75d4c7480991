/*
 * What the unwinder in the kernel says. A report is the raw data of an event of its own, and comes
 * just before the sample that it is for, in the same ring.
 */
#pragma once

#include "lib/kernel_unwind/maps.h"

/* A record has at most 64 KiB. */
#define REPORT_FRAMES_MAX 2048
#define REPORT_ENTRIES_MAX 4000

enum report_kind {
	REPORT_STACK = 1,
	REPORT_CODE, /* a struct code_description */
};

enum report_flag {
	REPORT_LACKS_RULES = 1 << 0, /* `miss` says where */
	REPORT_MET_JIT = 1 << 1,
	REPORT_LACKS_CALLS = 1 << 2, /* the interpreter has more than are given */
};

/* A frame's address has these above it. */
#define REPORT_ORIGIN_SHIFT 56
#define REPORT_IS_RETURN (1ULL << 63)

union report_entry {
	struct report_frame {
		__u64 address, sp;
	} frame;
	struct interpreted_call call;
};

/* The native frames follow, and then the interpreter's calls, both from the leaf up. */
struct stack_report {
	__u8 kind; /* enum report_kind */
	__u8 flags; /* enum report_flag */
	__u8 end; /* enum stack_end */
	__u8 zero;
	__u16 frame_count, call_count;
	__u64 process; /* its ID in the kernel's own namespace */
	struct report_miss {
		struct file_key file;
		__u64 address, offset;
		__u64 lookup; /* enum lookup */
	} miss;
};
