/* Remembers how each frame was printed, so that a sample's stack is printed by copying. */
#pragma once

#include "lib/model/stack.h"

#define FRAME_TEXTS_SIZE_MAX MIB(32)

typedef void frame_printer(void *context, frame_id frame, struct buffer *out);

struct frame_text {
	uint32_t start, end;
};

/* Set the first three, and zero the rest. */
struct frame_texts {
	const struct model *model;
	frame_printer *print;
	void *context;

	struct buffer texts;
	MEMO(struct frame_text) by_frame;
	uint32_t model_epoch, epoch;
};

void frame_texts_deinit(struct frame_texts *texts);
void frame_texts_add(struct frame_texts *texts, frame_id frame);

/* For when frames are to be printed in another way from now on. */
static inline void frame_texts_forget(struct frame_texts *texts)
{
	texts->epoch++;
	texts->texts.size = 0;
}

static inline void frame_texts_put(struct frame_texts *texts, frame_id frame, struct buffer *out)
{
	if (epoch_has_changed(&texts->model_epoch, texts->model->epoch) ||
	    unlikely(texts->texts.size > FRAME_TEXTS_SIZE_MAX))
		frame_texts_forget(texts);

	const struct frame_text *text = memo_at(&texts->by_frame, texts->epoch, frame);

	if (unlikely(!text->end)) {
		frame_texts_add(texts, frame);
		text = memo_at(&texts->by_frame, texts->epoch, frame);
	}
	buffer_put(out, texts->texts.data + text->start, text->end - text->start);
}
