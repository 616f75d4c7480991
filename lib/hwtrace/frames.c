/* Gives a decoded address the location whose code was decoded there. */
#include "lib/hwtrace/frames.h"

static const struct mapping *find_mapping(const struct frames *frames,
					  const struct context *context, uint64_t address)
{
	const struct mapping *mapping = view_find(context_view(context, address), address);

	/* BPF programs and trampolines come and go in the model alone. */
	if (!mapping && context_mode(context, address) == MODE_KERNEL)
		return space_find(&frames->machine->kernel, address);
	return mapping;
}

static struct object *object_of(struct frames *frames, const struct mapping *mapping)
{
	struct object_identity identity = mapping->object->identity;

	identity.machine = identity.machine->host ?
				   model_intern_guest(frames->model, frames->machine,
						      identity.machine->pid) :
				   frames->machine;
	return model_intern_object(frames->model, &identity);
}

struct object *frames_object(struct frames *frames, const struct context *context, uint64_t address)
{
	const struct mapping *mapping = find_mapping(frames, context, address);

	return mapping ? object_of(frames, mapping) : NULL;
}

frame_id frames_resolve(struct frames *frames, const struct context *context, uint64_t address,
			bool is_return)
{
	struct frame frame = { address, 0, context_mode(context, address), FRAME_DECODED,
			       is_return };

	address -= is_return;

	const struct mapping *mapping = address ? find_mapping(frames, context, address) : NULL;
	struct location_key key = { .offset = address };

	if (mapping)
		key = (struct location_key){ mapping_offset(mapping, address),
					     object_of(frames, mapping)->id };
	frame.location = model_intern_location(frames->model, key);
	return model_intern_frame(frames->model, frame);
}
