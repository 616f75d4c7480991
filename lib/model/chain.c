/* The kernel's call chains, to and from stacks. */
#include "lib/model/chain.h"

#include <linux/perf_event.h>

static const uint64_t markers[] = {
	[MODE_KERNEL] = PERF_CONTEXT_KERNEL,
	[MODE_USER] = PERF_CONTEXT_USER,
	[MODE_HYPERVISOR] = PERF_CONTEXT_HV,
	[MODE_GUEST_KERNEL] = PERF_CONTEXT_GUEST_KERNEL,
	[MODE_GUEST_USER] = PERF_CONTEXT_GUEST_USER,
};

static enum cpu_mode marker_mode(uint64_t marker)
{
	for (enum cpu_mode mode = MODE_KERNEL; mode < ARRAY_SIZE(markers); mode++)
		if (markers[mode] == marker)
			return mode;
	return MODE_UNKNOWN;
}

void chain_to_stack(struct model *model, struct stack_builder *builder, struct record *record,
		    struct bytes chain)
{
	struct frame frame = { .mode = record_mode(record), .origin = FRAME_RECORDED };
	const struct space *space = model_space(model, record->machine, record->thread, frame.mode);
	size_t count = chain.size / 8;
	/* Plain: each run of addresses, and nothing else, has one marker, of a new mode. */
	bool plain = !count || load_le64(chain.data) >= PERF_CONTEXT_MAX;

	vector_reserve(&builder->frames, count);

	frame_id *frames = builder->frames.items;
	size_t depth = 0;

	for (size_t i = 0; i < count; i++) {
		frame.address = load_le64(chain.data + 8 * i);
		if (likely(frame.address < PERF_CONTEXT_MAX)) {
			frames[depth++] = model_resolve(model, space, frame);
			frame.is_return = true;
			continue;
		}

		enum cpu_mode mode = marker_mode(frame.address);

		if (!mode || i + 1 == count || (i && (!frame.is_return || mode == frame.mode)))
			plain = false;
		if (frame.address == CHAIN_USER_DEFERRED)
			i++;
		if (mode) {
			frame.mode = mode;
			space = model_space(model, record->machine, record->thread, mode);
		}
		/* The first address of a context is where it was interrupted. */
		frame.is_return = false;
	}
	builder->frames.count = depth;

	record->sample.fields |= BIT(SAMPLE_STACK);
	record->sample.stack = stack_builder_finish(builder, model);
	record->sample.stack_end = STACK_END_RECORDED;
	if (!plain)
		sample_set_bytes(&record->sample, SAMPLE_CHAIN, chain);
}

void chain_postpone(struct sample *sample, struct bytes chain)
{
	sample_set_bytes(sample, SAMPLE_CHAIN, chain);
	sample->stack_end = STACK_END_RECORDED;
}

void chain_catch_up(struct model *model, struct stack_builder *builder, struct record *record)
{
	struct bytes chain = record->sample.chain;

	if (!sample_has(&record->sample, SAMPLE_CHAIN) || sample_has(&record->sample, SAMPLE_STACK))
		return;
	sample_drop(&record->sample, SAMPLE_CHAIN);
	chain_to_stack(model, builder, record, chain);
}

static void put_frames(const struct model *model, stack_id stack, bool only_recorded,
		       struct buffer *out)
{
	enum cpu_mode mode = MODE_UNKNOWN;

	stack_for_each(id, model, stack) {
		const struct frame *frame = model_frame(model, model_stack(model, id)->frame);

		if (only_recorded && frame->origin != FRAME_RECORDED)
			continue;
		if (frame->mode != mode && frame->mode && frame->mode < ARRAY_SIZE(markers))
			buffer_put_le64(out, markers[frame->mode]);
		mode = frame->mode;
		buffer_put_le64(out, frame->address);
	}
}

void chain_put_recorded(const struct model *model, const struct sample *sample, struct buffer *out)
{
	if (sample_has(sample, SAMPLE_CHAIN))
		buffer_put_bytes(out, sample->chain);
	else
		put_frames(model, sample->stack, true, out);
}

void chain_put_stack(const struct model *model, stack_id stack, struct buffer *out)
{
	put_frames(model, stack, false, out);
}
