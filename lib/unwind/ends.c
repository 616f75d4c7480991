/* Counts why stacks ended. */
#include "lib/unwind/ends.h"

#include <inttypes.h>

#include "lib/profile/account.h"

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
		const char *cure = gap_cure_of_cut(total->key.end);

		if (!total->key.binary && total->key.end == STACK_END_NO_FILE)
			cure = "nothing was mapped there, as during exec or after lost events";
		say("%s: %" PRIu64 " %s%s: %s%s%s", name, total->count,
		    total->key.is_stitched ? "stitched " : "",
		    total->count == 1 ? "stack ends" : "stacks end", stack_end_name(total->key.end),
		    cure ? "; " : "", cure ? cure : "");
	}
}
