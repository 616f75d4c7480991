/* A copy of the stacks that samples had, with numbers that no reset changes. */
#pragma once

#include "lib/model/import.h"
#include "lib/model/stack.h"

struct archive {
	struct model kept; /* never reset; only its tables are used */
	struct model *live;
	struct importer importer;
	uint32_t epoch;
	frame_id truncated; /* a frame in no object, with the name CALLTREE_TRUNCATED */
	MEMO(stack_id) cut_stacks; /* for a stack, the same under that frame */
	VECTOR(frame_id) frames;
	struct buffer text;
};

/* The archive must not move afterwards. */
void archive_init(struct archive *archive, struct model *live);
void archive_deinit(struct archive *archive);

/* The number in `kept` of a sample's stack, which has one more root if it was cut. */
stack_id archive_add(struct archive *archive, const struct sample *sample);

frame_id archive_add_frame(struct archive *archive, frame_id frame);

/* The function's name, or what stands for it. Valid until the next call. */
struct bytes archive_name(struct archive *archive, const struct location *location,
			  const struct source_frame *source);

/* Fills archive.frames with those of a stack, the root first. */
void archive_list_frames(struct archive *archive, stack_id stack);
