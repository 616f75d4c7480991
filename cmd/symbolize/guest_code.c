/* Finds a guest's addresses in its hypervisor's process. */
#include "cmd/symbolize/guest_code.h"

#include "lib/model/stack.h"

static frame_id place(struct model *model, const struct thread *thread, frame_id id)
{
	struct frame frame = *model_frame(model, id);

	if ((frame.mode != MODE_GUEST_USER && frame.mode != MODE_GUEST_KERNEL) ||
	    model_frame_object(model, id) || !space_find(thread_space(thread), frame.address))
		return id;
	frame.location = 0;
	return model_resolve(model, thread_space(thread), frame);
}

void guest_code_place(struct model *model, struct record *record)
{
	struct sample *sample = &record->sample;
	CLEANUP(stack_builder_deinit) struct stack_builder builder = {};

	if (!record->thread || record_mode(record) < MODE_GUEST_KERNEL)
		return;
	sample->ip = place(model, record->thread, sample->ip);
	stack_for_each(id, model, sample->stack)
		stack_builder_add(&builder,
				  place(model, record->thread, model_stack(model, id)->frame));
	if (sample->stack)
		sample->stack = stack_builder_finish(&builder, model);
	for (size_t i = 0; i < sample->branch_count; i++) {
		sample->branches[i].from = place(model, record->thread, sample->branches[i].from);
		sample->branches[i].to = place(model, record->thread, sample->branches[i].to);
	}
}
