/* Notices what the samples behind a result lack. */
#include "cmd/common/completeness.h"

/* Less than this is in most profiles, and not worth a warning. */
#define GAP_PERCENT_MAX 3

void completeness_deinit(struct completeness *completeness)
{
	account_deinit(&completeness->account);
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
	frame_id leaf = sample->stack ? model_stack(model, sample->stack)->frame : sample->ip;

	completeness->lacks_unwinding |= sample_needs_unwinding(sample);
	if (leaf)
		add_frame(completeness, model, leaf);
	/* Going through the new callers in the table is far cheaper than walking each stack. */
	if (epoch_has_changed(&completeness->epoch, model->epoch))
		completeness->frames_seen = 0;
	while (unlikely(completeness->frames_seen < model->tables.frames.count)) {
		const struct frame *frame = model_frame(model, ++completeness->frames_seen);

		if (frame->is_return || frame->origin == FRAME_REGISTERS)
			add_frame(completeness, model, completeness->frames_seen);
	}
}

/* Addresses with no names at all may be what the user wants. Half of them never are. */
bool completeness_is_serious(const struct completeness *completeness)
{
	return completeness->lacks_names && completeness->has_names;
}

static void tell_gap(const struct account *account, enum gap_kind kind, struct notices *notices)
{
	if (100 * account->of_kind[kind].weight <= GAP_PERCENT_MAX * account->all.weight)
		return;

	const struct gap *largest = account->causes.rows + 1;

	while (largest->key.kind != kind)
		largest++;
	notices_raise(notices, NOTICE_WARNING, kind == GAP_CUT ? "cut stacks" : "unnamed code",
		      "%.0f%% of the weight, mostly %s in %s; %s (trace-info lists all causes)",
		      100 * account->of_kind[kind].weight / account->all.weight,
		      gap_cause_name(largest), gap_binary(account, largest), gap_cure(largest));
}

/* They have one subject, so only the first stage of a pipeline to meet any of them warns. */
static void tell_missing_stages(const struct completeness *completeness, struct notices *notices)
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

void completeness_tell(struct completeness *completeness, struct notices *notices)
{
	tell_missing_stages(completeness, notices);
	account_sort(&completeness->account);
	for (enum gap_kind kind = 0; kind < GAP_KIND_COUNT; kind++)
		tell_gap(&completeness->account, kind, notices);
}
