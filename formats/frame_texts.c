/* Remembers how each frame was printed. */
#include "formats/frame_texts.h"

void frame_texts_deinit(struct frame_texts *texts)
{
	buffer_deinit(&texts->texts);
	memo_deinit(&texts->by_frame);
}

void frame_texts_add(struct frame_texts *texts, frame_id frame)
{
	/* So that no text ends at 0, which stands for none. */
	if (!texts->texts.size)
		buffer_put_byte(&texts->texts, '\n');

	size_t start = texts->texts.size;

	texts->print(texts->context, frame, &texts->texts);
	*memo_at(&texts->by_frame, texts->epoch,
		 frame) = (struct frame_text){ (uint32_t)start, (uint32_t)texts->texts.size };
}
