/* What the BPF tracer is told, and what it writes. Both sides include this. */
#pragma once

#include "lib/bpf/namespace.h"

#define TRACER_ARGUMENTS 6
#define TRACER_NUMBERS 1024 /* the last stands for all that are higher */
#define TRACER_COPY_MAX 4096

/* ---- The raw payloads of samples. Streams store these. ---- */

enum payload_flag {
	PAYLOAD_COMPAT = 1 << 0, /* the numbers are those of the machine's 32-bit architecture */
	PAYLOAD_MISSES_CLOSE =
		1 << 1, /* close() is not traced, so descriptors cannot be followed */
};

/* `copies` says where those are, as a tracepoint's __data_loc does. They follow. */
struct payload_entry {
	__s32 id;
	__u32 copies;
	__u64 args[TRACER_ARGUMENTS];
	__u32 flags;
} __attribute__((packed));

struct payload_exit {
	__s32 id;
	__u32 copies;
	__s64 ret;
	__u32 flags;
} __attribute__((packed));

enum copy_flag {
	COPY_CUT = 1 << 0, /* there was more */
	COPY_END = 1 << 1, /* it has no bytes, and ends a list of strings */
};

/* Its bytes follow, without a NUL. What an exit copies replaces the entry's. */
struct payload_copy {
	__u8 argument; /* the index of the register */
	__u8 flags;
	__u16 size;
} __attribute__((packed));

/* ---- Settings. ---- */

/* Those from METHOD_FIRST_AT_EXIT on copy what the call has written. */
enum copy_method {
	METHOD_NONE,
	METHOD_STRING,
	METHOD_STRINGS,
	METHOD_SENT,
	METHOD_ADDRESS,
	METHOD_RECEIVED,
	METHOD_TEXT,
	METHOD_PEER,
	METHOD_PAIR,
};

#define METHOD_FIRST_AT_EXIT METHOD_RECEIVED

/* By number, and TRACER_NUMBERS further on for 32-bit programs. */
struct tracer_rule {
	__u8 is_traced, is_exec;
	__u8 methods[TRACER_ARGUMENTS];
};

enum tracer_role {
	ROLE_TRACED = 1,
	ROLE_TRACED_FROM_EXEC,
	ROLE_HIDDEN,
};

struct tracer_settings {
	struct pid_namespace namespace;
	__u32 traces_all, flags, buffer_size;

	/* Indexes of words in pt_regs: see arch/syscalls.h. The second of each is for 32 bits. */
	__u32 register_count, compat_word, compat_mask, compat_value;
	__u8 arguments[2][TRACER_ARGUMENTS], sp[2];

	struct tracer_rule rules[2 * TRACER_NUMBERS];
};
