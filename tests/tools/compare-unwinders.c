/*
 * Holds the kernel's stacks against trace-unwind's, in a stream that has both frames and dumps:
 * one of trace-record --call-graph bpf with TRACEPIPE_BPF_DUMPS=1. It prints how many samples it
 * compared, how many of them the kernel followed further, and how many differ.
 *
 * usage: compare-unwinders FILE
 */
#include <inttypes.h>
#include <stdio.h>

#include "formats/input.h"
#include "lib/model/stack.h"
#include "lib/unwind/unwinder.h"

enum outcome { SAME, FURTHER, DIFFERENT, OUTCOME_COUNT };

/* Skips the frames that a dump does not give. */
static stack_id next_native(const struct model *model, stack_id stack)
{
	stack_for_each(id, model, stack) {
		const struct frame *frame = model_frame(model, model_stack(model, id)->frame);

		if (frame->mode == MODE_USER && frame->origin != FRAME_INTERPRETER)
			return id;
	}
	return 0;
}

static bool are_alike(struct frame kernels, struct frame dumps)
{
	if (kernels.origin == FRAME_IN_KERNEL)
		kernels.origin = FRAME_CFI;
	return !memcmp(&kernels, &dumps, sizeof(dumps));
}

static enum outcome judge(const struct model *model, const struct sample *kernels,
			  const struct sample *dumps)
{
	stack_id left = next_native(model, kernels->stack),
		 right = next_native(model, dumps->stack);

	for (; left && right; left = next_native(model, model_stack(model, left)->caller),
			      right = next_native(model, model_stack(model, right)->caller)) {
		struct frame one = *model_frame(model, model_stack(model, left)->frame);
		struct frame other = *model_frame(model, model_stack(model, right)->frame);

		/* Only the step past a signal trampoline shows that no call came before it. */
		if (!model_stack(model, right)->caller && stack_end_is_cut(dumps->stack_end) &&
		    one.address == other.address)
			continue;
		if (!are_alike(one, other)) {
			fprintf(stderr, "%" PRIx64 " by %s, not %" PRIx64 " by %s\n", one.address,
				frame_origin_name(one.origin), other.address,
				frame_origin_name(other.origin));
			return DIFFERENT;
		}
	}
	if (!left && !right && kernels->stack_end == dumps->stack_end)
		return SAME;
	if (!right && stack_end_is_cut(dumps->stack_end))
		return left ? FURTHER : SAME;
	fprintf(stderr, "ends at %s, not at %s\n", stack_end_name(kernels->stack_end),
		stack_end_name(dumps->stack_end));
	return DIFFERENT;
}

static struct error *compare_all(struct input *input, struct unwinder *unwinder,
				 uint64_t counts[OUTCOME_COUNT])
{
	for (struct record record;;) {
		TRY(input_read(input, &record));
		if (record.type == RECORD_END)
			return NULL;
		if (record.type != RECORD_SAMPLE || record.sample.stack_end <= STACK_END_RECORDED)
			continue;

		struct sample kernels = record.sample;

		record.sample.stack = 0;
		record.sample.stack_end = STACK_END_RECORDED;
		TRY(unwind_sample(unwinder, &record));
		counts[judge(input->model, &kernels, &record.sample)]++;
	}
}

int main(int argc, char **argv)
{
	const struct search_paths paths = {};
	uint64_t counts[OUTCOME_COUNT] = {};
	struct binaries binaries;
	struct model model;
	struct input input;

	model_init(&model);
	binaries_init(&binaries, &model, &paths);

	struct unwinder *unwinder = unwinder_create(
		&binaries, (struct unwind_options){ .max_stack = UNWIND_DEPTH_DEFAULT });
	struct error *error =
		input_open(&input, &model, argc > 1 ? argv[1] : "-", (struct wait_hook){}) ?:
			compare_all(&input, unwinder, counts);
	int status = error ? EXIT_FAILURE : EXIT_SUCCESS;

	if (error)
		fprintf(stderr, "%s\n", error->message);
	else
		printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
		       counts[SAME] + counts[FURTHER] + counts[DIFFERENT], counts[FURTHER],
		       counts[DIFFERENT]);
	error_free(error);
	input_deinit(&input);
	unwinder_destroy(unwinder);
	binaries_deinit(&binaries);
	model_deinit(&model);
	return status;
}
