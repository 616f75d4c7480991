/* Frames for the readers of text. */
#include "formats/named_frames.h"

#include "lib/model/stack.h"

static uint64_t mix_string(uint64_t state, const struct model *model, string_id id)
{
	struct bytes text = model_string(model, id);

	return hash_mix(state, hash_bytes(text.data, text.size));
}

/* It depends on no number of the model, so a reset does not change it. */
static uint32_t hash_names(const struct model *model, struct names names)
{
	const struct location location = { .names = names };
	uint64_t hash = 1;

	location_for_each_source(source, model, &location)
		hash = mix_string(mix_string(hash + source.line, model, source.name), model,
				  source.file);
	return (uint32_t)hash;
}

frame_id named_frame(struct model *model, const struct object *object, uint64_t address,
		     enum cpu_mode mode, struct names names)
{
	struct location_key key = { address, object ? object->id : 0, hash_names(model, names) };

	names.level = NAMES_FULL;
	for (;; key.generation++) {
		location_id id = model_intern_location(model, key);
		struct names *known = &model_location(model, id)->names;

		if (known->level == NAMES_NONE)
			*known = names;
		if (known->function == names.function && known->scope == names.scope)
			return model_intern_frame(model, (struct frame){ address, id, (uint8_t)mode,
									 FRAME_RECORDED });
	}
}
