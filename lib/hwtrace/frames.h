/* From addresses in a trace to frames in the model that is being written. */
#pragma once

#include "lib/hwtrace/trace.h"

#define ADDRESS_CACHE_BITS 15

struct resolved_address {
	uint64_t address;
	uint32_t stamp, epoch;
	frame_id frame;
	bool is_return;
};

struct frames {
	struct model *model;
	struct machine *machine; /* the model's, for the trace's */
	struct resolved_address cache[1 << ADDRESS_CACHE_BITS];
};

/* The model's object for what was mapped at an address, or NULL. */
struct object *frames_object(struct frames *frames, const struct context *context,
			     uint64_t address);

frame_id frames_resolve(struct frames *frames, const struct context *context, uint64_t address,
			bool is_return);

static ALWAYS_INLINE frame_id frames_get(struct frames *frames, const struct context *context,
					 uint64_t address, bool is_return)
{
	uint32_t stamp = context_stamp(context, address), epoch = frames->model->epoch;
	uint64_t hash = hash_mix((uint64_t)stamp << 32, 2 * address + is_return);
	struct resolved_address *known = &frames->cache[hash % ARRAY_SIZE(frames->cache)];

	if (unlikely(known->address != address || known->stamp != stamp || known->epoch != epoch ||
		     known->is_return != is_return))
		*known = (struct resolved_address){
			address, stamp, epoch, frames_resolve(frames, context, address, is_return),
			is_return
		};
	return known->frame;
}
