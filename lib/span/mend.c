/* Continues the stacks that a return probe has cut. */
#include "lib/span/mend.h"

/* Only a process that was probed before the recording began shows this mapping. */
static bool is_in_trampoline(const struct model *model, frame_id frame)
{
	const struct object *object = model_frame_object(model, frame);

	return object && bytes_start_with(bytes_of_string(object->name), "[uprobes");
}

bool stack_needs_mending(const struct model *model, const struct sample *sample)
{
	if (likely(!stack_end_is_cut(sample->stack_end)))
		return false;
	stack_for_each(id, model, sample->stack)
		if (!model_stack(model, id)->caller)
			return sample->stack_end == STACK_END_BAD_ADDRESS ||
			       is_in_trampoline(model, model_stack(model, id)->frame);
	return false;
}

void stack_mend(struct model *model, struct stack_builder *builder, struct sample *sample,
		const struct sample *entry)
{
	stack_id callers = model_stack(model, entry->stack)->caller;

	if (!callers)
		return;
	stack_for_each(id, model, sample->stack)
		if (id == sample->stack || !is_in_trampoline(model, model_stack(model, id)->frame))
			stack_builder_add(builder, model_stack(model, id)->frame);
	stack_for_each(id, model, callers) {
		struct frame frame = *model_frame(model, model_stack(model, id)->frame);

		frame.origin = FRAME_STITCHED;
		stack_builder_add(builder, model_intern_frame(model, frame));
	}
	sample->stack = stack_builder_finish(builder, model);
	sample->stack_end = entry->stack_end;
}
