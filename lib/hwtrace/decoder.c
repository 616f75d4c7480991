/* The table of decoders, and feeding a stretch to one. */
#include "lib/hwtrace/decoder.h"

#include <inttypes.h>

#define FEED_SIZE KIB(4)
#define LISTED_BYTES 16

/* By perf's PERF_AUXTRACE_* numbers. */
static const struct decoder *const decoders[] = {
	[1] = &decoder_intel_pt,
	[3] = &decoder_coresight,
	[4] = &decoder_arm_spe,
};

const struct decoder *decoder_by_type(uint32_t type)
{
	return type < ARRAY_SIZE(decoders) ? decoders[type] : NULL;
}

void decoding_list_packet(const struct decoding *decoding, uint64_t position, struct bytes packet)
{
	const struct aux_chunk *chunk = decoding->stretch->chunk;
	size_t shown = min(packet.size, LISTED_BYTES);

	buffer_printf(decoding->text, "%08" PRIx64 ": ",
		      position - chunk->position + chunk->offset);
	for (size_t i = 0; i < shown; i++) {
		buffer_put_byte(decoding->text, ' ');
		buffer_put_hex_bytes(decoding->text, bytes_of(packet.data + i, 1));
	}
	buffer_fill(decoding->text, ' ', 3 * (LISTED_BYTES - shown) + 2);
}

void decoding_begin(struct decoding *decoding, const struct stretch *stretch)
{
	const struct decoder *decoder = decoding->trace->decoder;

	if (!decoding->state)
		decoding->state = xcalloc(1, decoder->state_size);
	decoding->stretch = stretch;
	decoding->position = stretch->start;
	if (stretch->start < stretch->end)
		decoder->begin(decoding);
}

bool decoding_advance(struct decoding *decoding, struct buffer *window)
{
	const struct stretch *stretch = decoding->stretch;
	uint64_t left = stretch->end - decoding->position;
	enum trouble trouble = stretch->trouble;

	if (left) {
		struct bytes data = aux_buffer_read(decoding->buffer, decoding->position,
						    min(left, FEED_SIZE), window);
		bool is_last = data.size == left || data.size < FEED_SIZE;

		decoding->position += decoding->trace->decoder->feed(decoding, data, is_last);
		if (!is_last)
			return true;
		if (data.size < left)
			trouble = TROUBLE_GAP;
	}
	if (trouble)
		batch_add_trouble(decoding->batch, trouble, 0,
				  stretch->report ? stretch->report->time : 0);
	return false;
}

void decoding_deinit(struct decoding *decoding)
{
	if (decoding->state && decoding->trace->decoder->release_state)
		decoding->trace->decoder->release_state(decoding->state);
	free(TAKE(decoding->state));
}
