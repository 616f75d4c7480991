/* From addresses in a trace to frames in the model that is being written. */
#pragma once

#include "lib/hwtrace/trace.h"

#define PLACE_CACHE_BITS 15

struct place {
	uint64_t address;
	uint32_t stamp, epoch;
	frame_id frame;
	bool is_return;
};

struct places {
	struct model *model;
	struct machine *machine; /* the model's, for the trace's */
	struct place cache[1 << PLACE_CACHE_BITS];
};

/* The model's object for what was mapped at an address, or NULL. */
struct object *places_object(struct places *places, const struct context *context,
			     uint64_t address);

frame_id places_resolve(struct places *places, const struct context *context, uint64_t address,
			bool is_return);

static ALWAYS_INLINE frame_id places_frame(struct places *places, const struct context *context,
					   uint64_t address, bool is_return)
{
	uint32_t stamp = context_stamp(context, address), epoch = places->model->epoch;
	uint64_t hash = hash_mix((uint64_t)stamp << 32, 2 * address + is_return);
	struct place *place = &places->cache[hash % ARRAY_SIZE(places->cache)];

	if (unlikely(place->address != address || place->stamp != stamp || place->epoch != epoch ||
		     place->is_return != is_return))
		*place = (struct place){ address, stamp, epoch,
					 places_resolve(places, context, address, is_return),
					 is_return };
	return place->frame;
}
