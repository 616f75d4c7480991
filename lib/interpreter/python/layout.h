/* Where one build of CPython keeps what leads to its calls. */
#pragma once

#include <linux/types.h>

/* The members that are read of a frame and of a code object lie within these sizes. */
#define PYTHON_FRAME_SIZE 80
#define PYTHON_CODE_SIZE 176

/* How a call of the evaluation loop shows in the chain of frames. */
enum python_entry {
	PYTHON_ENTRY_FLAG, /* 3.11: its first frame is marked, and it has a _PyCFrame */
	PYTHON_ENTRY_BOTH, /* 3.12: it has a frame of its own on the C stack, and a _PyCFrame */
	PYTHON_ENTRY_FRAME, /* from 3.13: it has only that frame */
};

struct python_layout {
	/* From the address that the start of the file would have in the mapping of its code. */
	__u64 runtime, code_type;

	/* Offsets of members. */
	__u32 runtime_interpreters, interpreter_next, interpreter_threads;
	__u32 thread_next, thread_id, thread_native_id;
	__u32 thread_frame; /* or its _PyCFrame */
	__u32 cframe_frame, cframe_previous;
	__u32 frame_previous, frame_code, frame_instruction, frame_owner, frame_is_entry;
	__u32 object_type;
	__u32 code_name, code_file, code_lines, code_first_line, code_instructions;
	__u32 bytes_size, bytes_data;
	__u32 text_length, text_state, text_ascii_data, text_wide_data;

	__u32 text_width_bit; /* in its state; the two bits for "compact" and "ASCII" follow */
	__u32 entry; /* enum python_entry */
};
