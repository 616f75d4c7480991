/* What an interpreter's part of the recorder and its part of the BPF program tell each other. */
#pragma once

#include <linux/types.h>

#include "lib/interpreter/python/layout.h"

enum interpreter_kind {
	INTERPRETER_NONE,
	INTERPRETER_PYTHON,
	INTERPRETER_COUNT,
};

/* How to find the calls of the interpreter that a binary holds. */
struct interpreter_layout {
	__u64 kind; /* enum interpreter_kind */
	union {
		struct python_layout python;
	};
};

/*
 * `code` stands for a function, and `position` for a place in it. With CALL_ANCHOR for a code, the
 * position is an address in the native frame that runs the calls since the last anchor.
 */
struct interpreted_call {
	__u64 code, position;
};

#define CALL_ANCHOR 0

#define CODE_TEXT_MAX 4096
#define CODE_LINES_MAX 32768

/* Sent before the first call of a code. Its name, file and line table follow. */
struct code_description {
	__u8 report_kind;
	__u8 interpreter; /* enum interpreter_kind */
	__u8 name_width, file_width; /* of a character: 1, 2 or 4 bytes */
	__u32 first_line;
	__u64 code;
	__u16 name_size, file_size, lines_size, zero;
};
