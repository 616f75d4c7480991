/* Counts calls and returns. */
#include "cmd/print/call_depths.h"

#include "lib/model/stack.h"

void call_depths_deinit(struct call_depths *depths)
{
	table_deinit(&depths->threads);
}

size_t call_depths_follow(struct call_depths *depths, const struct model *model,
			  const struct record *record)
{
	bool is_gap = record->type == RECORD_NOTICE && record->notice.kind == NOTICE_DECODE_ERROR;
	const struct sample *sample = &record->sample;

	if (!record->thread || (record->type != RECORD_SAMPLE && !is_gap))
		return 0;

	uint32_t row = table_intern(&depths->threads, &record->thread->serial);
	size_t *depth = &depths->threads.rows[row].depth;

	if (is_gap)
		return *depth = 0;
	/* A stack knows of returns that were left out, and of longjmp. */
	if (sample->stack)
		*depth = stack_depth(model, sample->stack) - 1;
	if ((sample->flags & SAMPLE_FLAG_RETURN) && *depth)
		return --*depth;
	/* The return from a call that leaves the trace is not seen. */
	if ((sample->flags & SAMPLE_FLAG_CALL) && !(sample->flags & SAMPLE_FLAG_TRACE_END))
		return (*depth)++;
	return *depth;
}
