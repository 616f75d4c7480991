/* From the reports of the unwinder in the kernel to the stacks of samples. */
#include "lib/kernel_unwind/joiner.h"

#include "lib/base/cursor.h"

#define CPUS_MAX 65536

void joiner_deinit(struct joiner *joiner)
{
	vector_for_each(held, &joiner->by_cpu) {
		buffer_deinit(&held->entries);
		buffer_deinit(&held->user_regs);
		buffer_deinit(&held->dump);
	}
	vector_deinit(&joiner->by_cpu);
	codes_deinit(&joiner->codes);
	weave_deinit(&joiner->weave);
	stack_builder_deinit(&joiner->builder);
}

static struct held_report *held_for(struct joiner *joiner, const struct record *record)
{
	assert(record->cpu < CPUS_MAX);
	while (joiner->by_cpu.count <= record->cpu)
		vector_push(&joiner->by_cpu, (struct held_report){});
	return &joiner->by_cpu.items[record->cpu];
}

void joiner_forget(struct joiner *joiner, const struct record *loss)
{
	if (loss->has_cpu)
		held_for(joiner, loss)->is_valid = false;
}

static void hold(struct buffer *copy, struct bytes bytes)
{
	copy->size = 0;
	buffer_put_bytes(copy, bytes);
}

void joiner_take(struct joiner *joiner, const struct record *record)
{
	const struct sample *sample = &record->sample;

	if (sample->raw.size && sample->raw.data[0] == REPORT_CODE) {
		codes_add(&joiner->codes, sample->raw);
		return;
	}

	struct held_report *held = held_for(joiner, record);
	struct cursor cursor = cursor_over(sample->raw, 0, false);
	struct bytes head = cursor_bytes(&cursor, sizeof(held->head));

	held->is_valid = false;
	if (cursor.failed || !record->thread)
		return;
	memcpy(&held->head, head.data, head.size);
	hold(&held->entries,
	     cursor_array(&cursor, (uint64_t)held->head.frame_count + held->head.call_count,
			  sizeof(union report_entry)));
	hold(&held->user_regs, sample->user_regs);
	hold(&held->dump, sample->dump);
	held->user_abi = sample->user_abi;
	held->dump_size = sample->dump_size;
	held->tid = record->thread->tid;
	held->is_valid = !cursor.failed;
	held->used_by = NULL;
}

static frame_id call_frame(struct joiner *joiner, struct machine *machine,
			   const struct interpreted_call *call)
{
	frame_id frame = codes_frame(&joiner->codes, joiner->model, machine, call);

	if (likely(frame))
		return frame;
	/* We have dropped its description, or never had it. The program is to send it again. */
	joiner->described[call->code % CODE_SLOTS] = 0;
	return codes_unknown_frame(joiner->model, machine);
}

static void gather_calls(struct joiner *joiner, const struct held_report *held,
			 struct machine *machine)
{
	const union report_entry *entries = (const union report_entry *)held->entries.data;

	for (size_t i = 0; i < held->head.call_count; i++) {
		const struct interpreted_call *call = &entries[held->head.frame_count + i].call;

		if (call->code == CALL_ANCHOR)
			weave_anchor(&joiner->weave, call->position);
		else
			weave_add(&joiner->weave, call_frame(joiner, machine, call));
	}
	if (held->head.flags & REPORT_LACKS_CALLS)
		weave_add(&joiner->weave, codes_unknown_frame(joiner->model, machine));
}

static void add_frames(struct joiner *joiner, const struct held_report *held,
		       const struct space *space)
{
	const union report_entry *entries = (const union report_entry *)held->entries.data;

	for (size_t i = 0; i < held->head.frame_count; i++) {
		uint64_t word = entries[i].frame.address;
		struct frame frame = {
			.address = word & (BIT(REPORT_ORIGIN_SHIFT) - 1),
			.mode = MODE_USER,
			.origin = (uint8_t)((word & ~REPORT_IS_RETURN) >> REPORT_ORIGIN_SHIFT),
			.is_return = word & REPORT_IS_RETURN,
		};

		stack_builder_add(&joiner->builder, model_resolve(joiner->model, space, frame));
		if (i + 1 < held->head.frame_count)
			weave_place(&joiner->weave, &joiner->builder, entries[i].frame.sp,
				    entries[i + 1].frame.sp);
	}
	weave_finish(&joiner->weave, &joiner->builder);
}

static void add_dump(const struct held_report *held, struct sample *sample)
{
	sample_set_number(sample, SAMPLE_USER_ABI, held->user_abi);
	sample_set_bytes(sample, SAMPLE_USER_REGS, buffer_view(&held->user_regs));
	sample_set_number(sample, SAMPLE_DUMP_SIZE, held->dump_size);
	sample_set_bytes(sample, SAMPLE_DUMP, buffer_view(&held->dump));
}

/* One frame for both makes the sample smaller. */
static void share_leaf(const struct model *model, struct sample *sample)
{
	frame_id leaf = model_stack(model, sample->stack)->frame;
	const struct frame *ip = model_frame(model, sample->ip), *first = model_frame(model, leaf);

	if (sample->ip && ip->address == first->address && ip->mode == first->mode)
		sample->ip = leaf;
}

const struct stack_report *joiner_complete(struct joiner *joiner, struct record *record)
{
	struct held_report *held = held_for(joiner, record);
	struct model *model = joiner->model;
	struct sample *sample = &record->sample;

	/* The ring had no room for the report, which is the larger of the two. */
	if (!held->is_valid || !record->thread || held->tid != record->thread->tid ||
	    held->used_by == record->event) {
		sample->stack_end = STACK_END_DUMP_TOO_SHORT;
		return NULL;
	}
	held->used_by = record->event;
	if (held->user_regs.size)
		add_dump(held, sample);
	stack_for_each(id, model, sample->stack)
		stack_builder_add(&joiner->builder, model_stack(model, id)->frame);
	gather_calls(joiner, held, record->machine);
	if (held->head.frame_count) {
		add_frames(joiner, held, thread_space(record->thread));
		sample->stack_end = held->head.end;
	} else {
		weave_postpone(&joiner->weave, model, &joiner->builder);
	}
	sample->stack = stack_builder_finish(&joiner->builder, model);
	share_leaf(model, sample);
	return &held->head;
}
