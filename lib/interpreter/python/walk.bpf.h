/* Lists the calls that CPython is running in the current thread. */
#pragma once

#include "lib/interpreter/calls.bpf.h"

#define PYTHON_THREADS_MAX 4096
#define PYTHON_OWNED_BY_C 3 /* and above: the frame is on the C stack, and has no code to show */
#define PYTHON_TAG_BITS 3ULL /* of a reference on the interpreter's stack */
#define PYTHON_TEXT_TAIL 16

/* A thread's pthread_t is at its thread pointer, or less than this below it. */
#define THREAD_BLOCK_SIZE 4096

struct python_walk {
	__u64 thread_pointer;
	__u64 interpreter, thread; /* of the search for the thread's state */
	__u64 frame, cframe;
	__u64 last_object, last_code;
	__u16 run_start; /* the first call since the last anchor */
	bool has_state;
	union {
		__u8 bytes[PYTHON_FRAME_SIZE];
		__u64 words[PYTHON_FRAME_SIZE / 8];
	} frame_copy;
	__u64 code_copy[PYTHON_CODE_SIZE / 8];
};

_Static_assert(sizeof(struct python_walk) <= sizeof(((struct interpreter_walk *)0)->state), "");

#define PYTHON_PARTS(walk)                                                       \
	const struct python_layout *layout = &(walk)->interpreter.layout.python; \
	struct python_walk *python = (struct python_walk *)(walk)->interpreter.state

#define FRAME_WORD(at) python->frame_copy.words[at_most((at) / 8, PYTHON_FRAME_SIZE / 8 - 1)]
#define FRAME_BYTE(at) python->frame_copy.bytes[at_most(at, PYTHON_FRAME_SIZE - 1)]
#define CODE_WORD(at) python->code_copy[at_most((at) / 8, PYTHON_CODE_SIZE / 8 - 1)]

/* ---- The thread's state ---- */

/*
 * Takes a state if it is this thread's and is running code. Its native ID can be of another PID
 * namespace, or from before a fork. That decides only for a main thread, whose thread pointer
 * arm64's kernel does not learn before its first context switch.
 */
__noinline int python_take_state(struct walk *walk, __u64 state)
{
	if (!walk)
		return false;
	PYTHON_PARTS(walk);

	if (python->thread_pointer - user_word(state + layout->thread_id) >= THREAD_BLOCK_SIZE &&
	    (walk->thread != walk->process ||
	     user_word(state + layout->thread_native_id) != walk->thread))
		return false;
	python->frame = user_word(state + layout->thread_frame);
	if (layout->entry != PYTHON_ENTRY_FRAME) {
		python->cframe = python->frame;
		python->frame = user_word(python->cframe + layout->cframe_frame);
	}
	python->has_state = python->frame;
	return python->has_state;
}

static long python_try_next_thread(__u32 index, struct walk **context)
{
	struct walk *walk = *context;
	PYTHON_PARTS(walk);

	if (python->thread) {
		if (python_take_state(walk, python->thread))
			return LOOP_DONE;
		python->thread = user_word(python->thread + layout->thread_next);
	} else if (python->interpreter) {
		python->thread = user_word(python->interpreter + layout->interpreter_threads);
		python->interpreter = user_word(python->interpreter + layout->interpreter_next);
	} else {
		return LOOP_DONE;
	}
	return LOOP_ON;
}

/* False if the thread runs no Python code. */
__noinline int python_begin(struct walk *walk)
{
	struct hints *known = all_hints();

	if (!walk || !known)
		return false;
	PYTHON_PARTS(walk);

	__u64 *hint = &known->state_of_thread[walk->thread % HINT_SLOTS];

	python->thread_pointer = kernel_word(walk->task + settings.kernel.task_thread_pointer);
	python->thread = python->last_object = python->run_start = python->has_state = 0;
	if (*hint && python_take_state(walk, *hint))
		return true;
	python->interpreter =
		user_word(walk->interpreter.base + layout->runtime + layout->runtime_interpreters);

	struct walk *context = walk;

	bpf_loop(PYTHON_THREADS_MAX, python_try_next_thread, &context, 0);
	*hint = python->has_state ? python->thread : 0;
	return python->has_state;
}

/* ---- Code objects ---- */

/* A hash of a string's address, length and last bytes. */
__noinline __u64 python_mark(__u64 object, __u32 length_at, __u32 data_at)
{
	__u64 tail[PYTHON_TEXT_TAIL / 8] = {};
	__u64 length = user_word(object + length_at), size = at_most(length, sizeof(tail));

	bpf_probe_read_user(tail, size, (void *)(object + data_at + length - size));
	return mix(mix(mix(object, length), tail[0]), tail[1]);
}

/* An ID for a code object. Its address would not do, since a later one may get the same. */
static __always_inline __u64 python_identify(struct walk *walk, __u64 object)
{
	PYTHON_PARTS(walk);
	__u64 hash = mix(mix(walk->process, object), CODE_WORD(layout->code_first_line));

	hash = mix(hash, python_mark(CODE_WORD(layout->code_name), layout->text_length,
				     layout->text_ascii_data));
	hash = mix(hash, python_mark(CODE_WORD(layout->code_file), layout->text_length,
				     layout->text_ascii_data));
	hash = mix(hash, python_mark(CODE_WORD(layout->code_lines), layout->bytes_size,
				     layout->bytes_data));
	return hash | 1ULL << 63;
}

/* Adds a string to the description. The result is its size << 8 | the width of a character. */
__noinline __u32 python_describe_text(struct walk *walk, __u64 text)
{
	if (!walk)
		return 0;

	const struct python_layout *layout = &walk->interpreter.layout.python;
	__u64 state = user_word(text + layout->text_state) >> layout->text_width_bit;
	__u64 width = state & 7, size = user_word(text + layout->text_length) * width;
	bool is_compact = state & 8, is_ascii = state & 16;
	__u64 data = text + (is_ascii ? layout->text_ascii_data : layout->text_wide_data);

	return is_compact ?
		       describe_part(&walk->interpreter, data, size, CODE_TEXT_MAX) << 8 | width :
		       0;
}

__noinline int python_describe(struct walk *walk, __u64 code)
{
	if (!walk)
		return 0;
	PYTHON_PARTS(walk);

	struct code_description *description = &walk->interpreter.description;
	__u64 lines = CODE_WORD(layout->code_lines);

	*description = (struct code_description){
		.first_line = CODE_WORD(layout->code_first_line) >> layout->code_first_line % 8 * 8,
		.code = code,
	};

	__u32 name = python_describe_text(walk, CODE_WORD(layout->code_name));

	description->name_size = name >> 8;
	description->name_width = name;

	__u32 file = python_describe_text(walk, CODE_WORD(layout->code_file));

	description->file_size = file >> 8;
	description->file_width = file;
	description->lines_size = describe_part(&walk->interpreter, lines + layout->bytes_data,
						user_word(lines + layout->bytes_size),
						CODE_LINES_MAX);
	return 0;
}

/* ---- Frames ---- */

/* Reports the call that the copied frame stands for. */
__noinline int python_add_call(struct walk *walk)
{
	if (!walk)
		return CALLS_CUT;
	PYTHON_PARTS(walk);

	__u64 object = FRAME_WORD(layout->frame_code) & ~PYTHON_TAG_BITS;

	if (object != python->last_object) {
		python->last_object = 0;
		if (bpf_probe_read_user(python->code_copy, PYTHON_CODE_SIZE, (void *)object) ||
		    CODE_WORD(layout->object_type) != walk->interpreter.base + layout->code_type)
			return CALLS_CUT;
		/* CPython's own shim around __init__ has one string for its name and file. */
		if (CODE_WORD(layout->code_name) == CODE_WORD(layout->code_file))
			return CALLS_GO_ON;
		python->last_object = object;
		python->last_code = python_identify(walk, object);
	}
	if (!add_call(walk, python->last_code,
		      FRAME_WORD(layout->frame_instruction) - object - layout->code_instructions))
		return CALLS_CUT;
	if (is_described(python->last_code))
		return CALLS_GO_ON;
	python_describe(walk, python->last_code);
	return CALLS_DESCRIBED;
}

/*
 * Ends the calls of one evaluation loop, which has a _PyCFrame. The loop links that in before it
 * fills it. A sample in between finds stale frames, which do not lead to those of the outer loop.
 */
__noinline int python_leave_cframe(struct walk *walk, int is_at_entry)
{
	if (!walk)
		return CALLS_CUT;
	PYTHON_PARTS(walk);

	__u64 outer = user_word(python->cframe + layout->cframe_previous);
	__u64 outer_frame = user_word(outer + layout->cframe_frame);

	if (!is_at_entry || python->frame != outer_frame) {
		/* Only the innermost loop can be in that state, and then its calls go. */
		if (python->run_start || !next_entry(walk) || !outer_frame)
			return CALLS_CUT;
		walk->report.call_count = 0;
	}
	if (!add_call(walk, CALL_ANCHOR, python->cframe))
		return CALLS_CUT;
	python->run_start = walk->report.call_count;
	python->cframe = outer;
	python->frame = outer_frame;
	return CALLS_GO_ON;
}

__noinline int python_step(struct walk *walk)
{
	if (!walk)
		return CALLS_CUT;
	PYTHON_PARTS(walk);

	__u64 frame = python->frame;
	bool has_cframes = layout->entry != PYTHON_ENTRY_FRAME, is_entry = false;
	int step = CALLS_CUT;

	if (!frame && python->run_start == walk->report.call_count)
		return CALLS_WHOLE;
	if (!bpf_probe_read_user(&python->frame_copy, PYTHON_FRAME_SIZE, (void *)frame)) {
		python->frame = FRAME_WORD(layout->frame_previous);
		is_entry = FRAME_BYTE(layout->frame_owner) >= PYTHON_OWNED_BY_C;
		step = is_entry ? CALLS_GO_ON : python_add_call(walk);
		if (layout->entry == PYTHON_ENTRY_FLAG)
			is_entry = FRAME_BYTE(layout->frame_is_entry);
	}
	if (has_cframes && (is_entry || step == CALLS_CUT)) {
		if (python_leave_cframe(walk, step != CALLS_CUT) == CALLS_CUT)
			return CALLS_CUT;
		return step == CALLS_CUT ? CALLS_GO_ON : step;
	}
	if (!is_entry)
		return step;
	if (!add_call(walk, CALL_ANCHOR, frame))
		return CALLS_CUT;
	python->run_start = walk->report.call_count;
	return CALLS_GO_ON;
}
