/* Notices what the samples behind a result lack. */
#include "cmd/common/completeness.h"

#include "lib/model/stack.h"

void completeness_deinit(struct completeness *completeness)
{
	memo_deinit(&completeness->stacks);
}

static void add_frame(struct completeness *completeness, const struct model *model, frame_id id)
{
	bool was_looked_up = model_frame_location(model, id)->names.level != NAMES_NONE;

	completeness->has_names |= was_looked_up;
	completeness->lacks_names |= !was_looked_up;
}

void completeness_add(struct completeness *completeness, const struct model *model,
		      const struct sample *sample)
{
	completeness->lacks_unwinding |= sample_needs_unwinding(sample);
	if (!sample->stack && sample->ip)
		add_frame(completeness, model, sample->ip);
	stack_for_each(id, model, sample->stack) {
		bool *seen = memo_at(&completeness->stacks, model->epoch, id);

		if (*seen)
			break;
		*seen = true;
		add_frame(completeness, model, model_stack(model, id)->frame);
	}
}

/* Addresses with no names at all may be what the user wants. Half of them never are. */
bool completeness_is_serious(const struct completeness *completeness)
{
	return completeness->lacks_names && completeness->has_names;
}

/* They have one subject, so only the first stage of a pipeline to meet any of them warns. */
void completeness_tell(const struct completeness *completeness, struct notices *notices)
{
	bool lacks_names = completeness->lacks_names;

	if (completeness->lacks_unwinding)
		notices_raise(notices, NOTICE_WARNING, "input",
			      "stacks are not unwound%s; put trace-unwind%s before this command",
			      lacks_names ? " or named" : "",
			      lacks_names ? " | trace-symbolize" : "");
	else if (lacks_names && completeness->has_names)
		notices_raise(
			notices, NOTICE_WARNING, "input",
			"some addresses have no names; put trace-symbolize after trace-unwind "
			"and trace-decode-aux, and before this command");
	else if (lacks_names)
		notices_raise(notices, NOTICE_WARNING, "input",
			      "addresses have no names; put trace-symbolize before this command");
}
