/* From addresses in a trace to frames in the model that is being written. */
#pragma once

#include "lib/hwtrace/trace.h"

#define PLACE_CACHE_BITS 15

struct place {
	uint64_t address;
	uint32_t view, epoch;
	frame_id frame;
	uint8_t mode;
	bool is_return;
};

struct places {
	const struct trace *trace;
	struct model *model;
	struct machine *machine; /* the model's, for the trace's */
	struct place cache[1 << PLACE_CACHE_BITS];
};

/* The model's object for what was mapped at an address, or NULL. */
struct object *places_object(struct places *places, const struct context *context,
			     uint64_t address);

frame_id places_resolve(struct places *places, const struct context *context, struct frame frame);

static ALWAYS_INLINE frame_id places_frame(struct places *places, const struct context *context,
					   uint64_t address, bool is_return)
{
	const struct history *history = &places->trace->history;
	uint8_t mode = context_mode(context, history, address);
	uint32_t view = code_view(places->trace->code, history, context, address)->id;
	uint64_t hash = (2 * address + is_return + ((uint64_t)view << 32)) * 0x9e3779b97f4a7c15;
	struct place *place = &places->cache[hash >> (64 - PLACE_CACHE_BITS)];

	if (unlikely(place->address != address || place->view != view || place->mode != mode ||
		     place->is_return != is_return || place->epoch != places->model->epoch)) {
		struct frame frame = { address, 0, mode, FRAME_DECODED, is_return };

		*place = (struct place){ address,
					 view,
					 places->model->epoch,
					 places_resolve(places, context, frame),
					 mode,
					 is_return };
	}
	return place->frame;
}
