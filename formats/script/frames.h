/* Turns the frames that perf script prints into the model's, each distinct text only once. */
#pragma once

#include "formats/script/lines.h"
#include "formats/script/tails.h"
#include "lib/model/stack.h"

#define RECENT_ENTRIES_BITS 14

/* What the first bytes of a stack's line hold: a tab and the address. */
#define ENTRY_KEY_SIZE 17

/* An entry is a stack's line, with its source line if it has one. It is a number of `texts`. */
struct script_entry {
	struct script_frame parts; /* they point into its text */
	frame_id frame; /* that it is on its own; 0 until that is needed */
};

/* All that a stack needs of an entry that is a frame on its own, to be found by its address. */
struct recent_entry {
	const uint8_t *text;
	uint32_t size;
	frame_id frame;
};

/* How far into the text of a stack. */
struct text_position {
	size_t size;
	uint64_t lines;
};

struct found_frame {
	frame_id frame;
	struct text_position start;
};

/* Set `model` and `machine`, and zero the rest. */
struct script_frames {
	struct model *model;
	struct machine *machine;
	bool has_objects; /* some frame so far named one */
	uint32_t epoch;
	struct strings texts;
	VECTOR(struct script_entry) entries; /* by number - 1 */
	struct recent_entry *recent;

	/* The entries of one address so far, the innermost first, and the frames of such lists. */
	VECTOR(string_id) inlined;
	struct strings lists;
	MEMO(frame_id) list_frames;
	struct text_position inlined_start;

	/* The stack so far: frames from the leaf up, and then perhaps a tail of the one before. */
	struct text_position position;
	VECTOR(struct found_frame) found;
	struct stack_tails tails;
	bool ends_in_tail;
};

void script_frames_deinit(struct script_frames *frames);

/* Call it before each stack, with as much of the text from there on as is at hand. */
void script_frames_begin(struct script_frames *frames, struct bytes window);

static inline struct recent_entry *recent_entry_for(const struct script_frames *frames,
						    const uint8_t *text)
{
	uint64_t hash = hash_mix(load_le64(text + 1), 0) + load_le64(text + ENTRY_KEY_SIZE - 8);

	return &frames->recent[hash_mix(hash, 0) >> (64 - RECENT_ENTRIES_BITS)];
}

/*
 * Adds the frames at the start of the text for as long as they are recent ones, which needs no
 * search for the ends of lines. Returns how many bytes they took, and adds to `*lines`.
 */
size_t script_frames_add_recent(struct script_frames *frames, struct bytes text, uint64_t *lines);

/* Adds the next entry of the stack, from the leaf up. False if the text is no frame. */
bool script_frames_add(struct script_frames *frames, struct bytes text);

/* How many entries the stack has so far. */
static inline size_t script_frames_depth(const struct script_frames *frames)
{
	return frames->found.count + frames->inlined.count;
}

stack_id script_frames_finish(struct script_frames *frames);

/* The frame of a sample that has no stack. */
frame_id script_frames_intern(struct script_frames *frames, const struct script_frame *parts);
