/* Puts an interpreter's calls among the native frames. */
#include "lib/interpreter/weave.h"

void weave_deinit(struct weave *weave)
{
	vector_deinit(&weave->calls);
}

void weave_add(struct weave *weave, frame_id frame)
{
	vector_push(&weave->calls, (struct woven_call){ frame });
}

void weave_anchor(struct weave *weave, uint64_t address)
{
	while (weave->anchored < weave->calls.count)
		weave->calls.items[weave->anchored++].anchor = address;
}

void weave_place(struct weave *weave, struct stack_builder *builder, uint64_t low, uint64_t high)
{
	for (; weave->placed < weave->anchored; weave->placed++) {
		const struct woven_call *call = &weave->calls.items[weave->placed];
		frame_id native = vector_last(&builder->frames);

		if (call->anchor < low || call->anchor >= high)
			break;
		vector_last(&builder->frames) = call->frame;
		stack_builder_add(builder, native);
	}
}

void weave_finish(struct weave *weave, struct stack_builder *builder)
{
	while (weave->placed < weave->calls.count)
		stack_builder_add(builder, weave->calls.items[weave->placed++].frame);
	weave->calls.count = weave->anchored = weave->placed = 0;
}

static frame_id with_address(struct model *model, frame_id id, uint64_t address)
{
	struct frame frame = *model_frame(model, id);

	frame.address = address;
	return model_intern_frame(model, frame);
}

void weave_postpone(struct weave *weave, struct model *model, struct stack_builder *builder)
{
	vector_for_each(call, &weave->calls)
		call->frame = with_address(model, call->frame, call->anchor);
	weave_finish(weave, builder);
}

bool weave_resume(struct weave *weave, struct model *model, stack_id stack)
{
	stack_for_each(id, model, stack) {
		frame_id frame = model_stack(model, id)->frame;

		if (model_frame(model, frame)->origin != FRAME_INTERPRETER)
			continue;
		weave_add(weave, with_address(model, frame, 0));
		weave_anchor(weave, model_frame(model, frame)->address);
	}
	return weave->calls.count;
}
