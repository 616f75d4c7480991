/*
 * What the BPF programs are told. A hit's payload is the number of its plan, a word for each value
 * as FIELD_DATA_LOC has it, and then the values.
 */
#pragma once

#include "lib/bpf/namespace.h"

#define PLAN_VALUES_MAX 64
#define PLAN_LOADS_MAX 8
#define PLAN_BYTES_MAX 1024 /* of one string, with its NUL, or one array */
#define PLAN_ABSENT 0xffff /* an offset that lies outside every payload */

enum plan_base {
	PLAN_REGISTER, /* `constant` is its offset in struct pt_regs */
	PLAN_CONSTANT,
	PLAN_NEAR_PROBE, /* `constant` bytes from the probed instruction */
	PLAN_COMM,
};

enum plan_form {
	PLAN_UNSIGNED,
	PLAN_SIGNED,
	PLAN_STRING,
	PLAN_ARRAY,
};

struct plan_value {
	__u64 constant;
	__s64 offsets[PLAN_LOADS_MAX];
	__u16 size;
	__u8 base, form;
	__u8 load_count, user_loads; /* the second has a bit for each load */
	__u8 left, right; /* shifts that cut a number out of its 64 bits */
};

struct plan {
	__u32 value_count;
	__u8 word_size, is_return;
	struct plan_value values[PLAN_VALUES_MAX];
};

/* Of a process that the user named. */
enum plan_process {
	PROCESS_BEFORE_EXEC,
	PROCESS_TRACED,
};

struct plan_settings {
	struct pid_namespace pid_namespace;
	__u32 own_pid;
	__u32 ip_offset; /* in struct pt_regs */
	__u64 is_system_wide;
};
