/* Remembers how each frame was printed. */
#include "formats/frame_texts.h"

#define TEXTS_SIZE_MAX MIB(32)

void frame_texts_deinit(struct frame_texts *texts)
{
	buffer_deinit(&texts->texts);
	memo_deinit(&texts->by_frame);
}

void frame_texts_add(struct frame_texts *texts, frame_id frame)
{
	if (texts->model_epoch != texts->model->epoch || texts->texts.size > TEXTS_SIZE_MAX) {
		texts->model_epoch = texts->model->epoch;
		texts->epoch++;
		texts->texts.size = 0;
		/* So that no text ends at 0, which stands for none. */
		buffer_put_byte(&texts->texts, '\n');
	}

	size_t start = texts->texts.size;

	texts->print(texts->context, frame, &texts->texts);
	*memo_at(&texts->by_frame, texts->epoch,
		 frame) = (struct frame_text){ (uint32_t)start, (uint32_t)texts->texts.size };
}
