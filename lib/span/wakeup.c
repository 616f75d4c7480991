/* What a wake-up adds to the wait that it ends. */
#include "lib/span/wakeup.h"

#define KERNEL_COMM_SIZE 16

/* Of a tracepoint's common_flags: in a hard interrupt, a soft one, or one that cannot be masked. */
#define IN_INTERRUPT 0x58

/* An interrupt borrows whichever thread is running, which has nothing to do with it. */
static bool is_by_thread(const struct record *wakeup)
{
	const struct event_field *flags = event_find_field(wakeup->event, "common_flags");
	struct field_value value;

	return !flags || !event_read_field(wakeup->event, flags, &wakeup->sample, &value) ||
	       !(value.number & IN_INTERRUPT);
}

static const char *name_of_waker(const struct record *wakeup)
{
	return is_by_thread(wakeup) ? wakeup->thread->comm : "[interrupt]";
}

void wakeup_add_fields(struct annex *annex, const struct record *wait, const struct record *wakeup)
{
	uint64_t whole = wait->sample.period;
	uint64_t blocked = wakeup ? min(wakeup->time - min(wakeup->time, wait->time), whole) : 0;

	annex_add_number(annex, "blocked_ns", FIELD_UNSIGNED, blocked);
	annex_add_number(annex, "runqueue_ns", FIELD_UNSIGNED, whole - blocked);
	if (!wakeup)
		return;
	annex_add_text(annex, "waker_comm", bytes_of_string(name_of_waker(wakeup)),
		       KERNEL_COMM_SIZE);
	if (is_by_thread(wakeup))
		annex_add_number(annex, "waker_tid", FIELD_SIGNED,
				 (uint64_t)(int64_t)wakeup->thread->tid);
}

/* With no object, the offset of a location is free to tell such frames apart. */
static frame_id frame_named(struct model *model, struct bytes text)
{
	struct function function = { .name = model_intern_string(model, text) };
	struct location_key key = { .offset = hash_bytes(text.data, text.size),
				    .generation = UINT32_MAX };
	location_id location = model_intern_location(model, key);

	function.start = key.offset;
	model_location(model, location)->names = (struct names){
		.function = model_intern_function(model, function),
		.level = NAMES_FULL,
	};
	return model_intern_frame(model, (struct frame){ .location = location, .mode = MODE_USER });
}

static void add_frames(struct model *model, struct stack_builder *builder,
		       const struct sample *sample)
{
	stack_for_each(id, model, sample_stack(model, sample))
		stack_builder_add(builder, model_stack(model, id)->frame);
}

void wakeup_join_stacks(struct model *model, struct stack_builder *builder, struct record *wait,
			const struct record *wakeup)
{
	struct sample *sample = &wait->sample;
	AUTO_FREE char *name = xasprintf("[woken by %s]", name_of_waker(wakeup));

	add_frames(model, builder, &wakeup->sample);
	stack_builder_add(builder, frame_named(model, bytes_of_string(name)));
	add_frames(model, builder, sample);
	sample->stack = stack_builder_finish(builder, model);
	sample->ip = model_stack(model, sample->stack)->frame;
	sample->fields |= BIT(SAMPLE_IP) | BIT(SAMPLE_STACK);
	if (!sample->stack_end)
		sample->stack_end = STACK_END_RECORDED;
	sample_drop(sample, SAMPLE_CHAIN);
}
