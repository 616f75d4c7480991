/* Counts why stacks ended. */
#include "lib/unwind/ends.h"

#include <inttypes.h>

static const char *const cures[STACK_END_COUNT] = {
	[STACK_END_DUMP_TOO_SHORT] =
		"record with a larger --call-graph dwarf,SIZE (65528 at most), or try --stitch",
	[STACK_END_NO_FILE] = "say where the file is with --symfs or --buildid-dir",
	[STACK_END_WRONG_BUILD] = "give the recorded build with --symfs or --buildid-dir",
	[STACK_END_NO_CFI] = "give its debug file with --debug-dir, or build it with "
			     "-fasynchronous-unwind-tables or frame pointers",
	[STACK_END_BAD_CFI] = "its unwind tables do not fit the stack: check the .cfi directives "
			      "of assembly code there",
	[STACK_END_STACK_SWITCH] =
		"the callers are on a stack that was not dumped; for Go, record with -g",
	[STACK_END_BAD_ADDRESS] = "the return address leads to no code: check the .cfi directives "
				  "of assembly code there, and whether events were lost",
	[STACK_END_MAX_STACK] = "raise --max-stack",
};

const char *stack_end_cure(enum stack_end end)
{
	return end < STACK_END_COUNT ? cures[end] : NULL;
}

void stack_ends_deinit(struct stack_ends *ends)
{
	strings_deinit(&ends->names);
	table_deinit(&ends->totals);
}

void stack_ends_add(struct stack_ends *ends, const struct model *model, const struct sample *sample)
{
	frame_id outermost = 0;

	stack_for_each(id, model, sample->stack)
		outermost = model_stack(model, id)->frame;
	if (!outermost)
		return;

	const struct object *object = model_frame_object(model, outermost);
	struct end_key key = {
		strings_intern(&ends->names, bytes_of_string(object ? object->name : "")),
		sample->stack_end,
		model_frame(model, outermost)->origin == FRAME_STITCHED,
	};
	uint32_t row = table_intern(&ends->totals, &key);

	ends->totals.rows[row].count++;
}

static int compare_totals(const void *left, const void *right)
{
	const struct end_total *a = left, *b = right;

	return compare(b->count, a->count) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

void stack_ends_report(struct stack_ends *ends, void (*say)(const char *format, ...))
{
	if (ends->totals.count)
		qsort(ends->totals.rows + 1, ends->totals.count, sizeof(struct end_total),
		      compare_totals);
	for (uint32_t row = 1; row <= ends->totals.count; row++) {
		const struct end_total *total = &ends->totals.rows[row];
		const char *name = total->key.binary ?
					   strings_text(&ends->names, total->key.binary) :
					   "[unknown]";
		const char *cure = stack_end_cure(total->key.end);

		if (!total->key.binary && total->key.end == STACK_END_NO_FILE)
			cure = "nothing was mapped there, as during exec or after lost events";
		say("%s: %" PRIu64 " %s%s: %s%s%s", name, total->count,
		    total->key.is_stitched ? "stitched " : "",
		    total->count == 1 ? "stack ends" : "stacks end", stack_end_name(total->key.end),
		    cure ? "; " : "", cure ? cure : "");
	}
}
