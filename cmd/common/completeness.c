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
	frame_id leaf = sample_leaf(model, sample);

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

static double percent_of(const struct account *account, enum gap_kind kind)
{
	double weight = account->of_kind[kind].weight;

	return weight > 0 ? 100 * weight / account->all.weight : 0;
}

static void tell_gaps(struct account *account, struct notices *notices)
{
	double unnamed = percent_of(account, GAP_UNNAMED), cut = percent_of(account, GAP_CUT);
	AUTO_BUFFER struct buffer text = {};

	if (unnamed > GAP_PERCENT_MAX)
		buffer_printf(&text, "%.0f%% of the weight is unnamed", unnamed);
	if (cut > GAP_PERCENT_MAX)
		buffer_printf(&text,
			      text.size ? " and %.0f%% is in cut stacks" :
					  "%.0f%% of the weight is in cut stacks",
			      cut);
	if (!text.size)
		return;
	account_sort(account);

	const struct gap *largest = account->causes.rows + 1;

	while (percent_of(account, largest->key.kind) <= GAP_PERCENT_MAX)
		largest++;
	buffer_printf(&text, ", mostly by %s", gap_cause_name(largest));
	/* A binary that is missing has had a warning of its own. */
	if (largest->key.binary && !gap_lacks_file(largest))
		buffer_printf(&text, " in %s", gap_binary(account, largest));
	notices_raise(notices, NOTICE_WARNING, "result", "%s; %s (trace-info lists all causes)",
		      buffer_string(&text), gap_cure(largest));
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
	tell_gaps(&completeness->account, notices);
}
