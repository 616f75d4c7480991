/* What samples say about how often code ran. */
#include "formats/llvm/counts.h"

#include <linux/perf_event.h>

#define NOT_A_JUMP                                                                                 \
	(SAMPLE_FLAG_CALL | SAMPLE_FLAG_RETURN | SAMPLE_FLAG_TRACE_BEGIN | SAMPLE_FLAG_TRACE_END | \
	 SAMPLE_FLAG_ASYNC)

void code_counts_deinit(struct code_counts *counts)
{
	table_deinit(&counts->edges);
	memo_deinit(&counts->samples);
	table_deinit(&counts->starts);
}

static location_id keep(struct code_counts *counts, frame_id frame)
{
	frame_id kept = archive_add_frame(counts->archive, frame);

	return model_frame(&counts->archive->kept, kept)->location;
}

static void add_edge(struct code_counts *counts, enum edge_kind kind, location_id from,
		     location_id to)
{
	struct edge_key key = { from, to, kind };
	uint32_t row = table_intern(&counts->edges, &key);

	counts->edges.rows[row].count++;
}

static void add_plain(struct code_counts *counts, const struct sample *sample, location_id place)
{
	const struct model *live = counts->archive->live;
	const struct stack *leaf = model_stack(live, sample->stack);

	counts->plain_samples++;
	add_edge(counts, EDGE_HIT, place, 0);
	if (leaf->caller)
		add_edge(counts, EDGE_SAMPLED_CALL,
			 keep(counts, model_stack(live, leaf->caller)->frame),
			 keep(counts, leaf->frame));
}

/* Between one branch's target and the source of the next, no branch was taken. */
static void add_branch_stack(struct code_counts *counts, const struct sample *sample)
{
	location_id start = 0;

	counts->has_runs = true;
	for (size_t i = sample->branch_count; i--;) {
		location_id from = keep(counts, sample->branches[i].from);

		if (start)
			add_edge(counts, EDGE_RUN, start, from);
		start = keep(counts, sample->branches[i].to);
		add_edge(counts, EDGE_JUMP, from, start);
	}
}

static location_id *run_start_of(struct code_counts *counts, const struct thread *thread)
{
	uint64_t serial = thread ? thread->serial : 0;
	uint32_t row = table_intern(&counts->starts, &serial);

	return &counts->starts.rows[row].location;
}

/* A trace that begins or goes on after an interrupt makes no call, whatever its target. */
static void add_traced_branch(struct code_counts *counts, const struct record *record,
			      location_id from)
{
	uint64_t flags = record->sample.flags;
	location_id to = keep(counts, record->sample.target);
	location_id *start = run_start_of(counts, record->thread);

	counts->has_runs = true;
	counts->has_traced_calls |= (flags & SAMPLE_FLAG_CALL) != 0;
	counts->has_traced_jumps |= !(flags & NOT_A_JUMP);
	if (*start && !(flags & SAMPLE_FLAG_TRACE_BEGIN))
		add_edge(counts, flags & SAMPLE_FLAG_ASYNC ? EDGE_STOPPED_RUN : EDGE_RUN, *start,
			 from);
	*start = flags & SAMPLE_FLAG_TRACE_END ? 0 : to;
	if (!(flags & NOT_A_JUMP & ~SAMPLE_FLAG_CALL))
		add_edge(counts, flags & SAMPLE_FLAG_CALL ? EDGE_CALL : EDGE_JUMP, from, to);
}

/* With a filter such as any_call, other branches were taken between those of a stack. */
static bool has_all_branches(const struct record *record)
{
	uint64_t kinds = record->event->attr.branch_sample_type &
			 (PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
			  PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND |
			  PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_IND_JUMP |
			  PERF_SAMPLE_BRANCH_CALL | PERF_SAMPLE_BRANCH_ABORT_TX);

	return record->sample.branch_count &&
	       (!kinds || (record->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY));
}

static void add_sample(struct code_counts *counts, const struct record *record)
{
	const struct sample *sample = &record->sample;
	location_id place = keep(counts, sample->ip);

	++*memo_at(&counts->samples, 0, model_location(&counts->archive->kept, place)->key.object);
	if (sample_has(sample, SAMPLE_TARGET) && (sample->flags & SAMPLE_FLAG_BRANCH))
		add_traced_branch(counts, record, place);
	else if (has_all_branches(record))
		add_branch_stack(counts, sample);
	else
		add_plain(counts, sample, place);
}

void code_counts_add(struct code_counts *counts, const struct record *record)
{
	bool is_gap = record_is_loss(record) ||
		      (record->type == RECORD_NOTICE && record->notice.kind == NOTICE_DECODE_ERROR);

	if (record->type == RECORD_SAMPLE)
		add_sample(counts, record);
	else if (is_gap && record->thread)
		*run_start_of(counts, record->thread) = 0;
	else if (is_gap)
		table_deinit(&counts->starts);
}
