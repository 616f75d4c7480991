/* Gathers what a recording says of its hardware trace, and cuts the buffers into stretches. */
#include "lib/hwtrace/decoder.h"

#include <linux/perf_event.h>

#define FEATURE_CPUID 9

void trace_deinit(struct trace *trace)
{
	if (trace->settings && trace->decoder->release_settings)
		trace->decoder->release_settings(trace->settings);
	free(trace->settings);
	history_deinit(&trace->history);
	vector_for_each(buffer, &trace->buffers)
		aux_buffer_deinit(buffer);
	vector_for_each(lane, &trace->lanes)
		vector_deinit(&lane->stretches);
	vector_deinit(&trace->buffers);
	vector_deinit(&trace->lanes);
	vector_deinit(&trace->reports);
	vector_deinit(&trace->source_ids);
	bytes_free(trace->info);
}

static int32_t record_cpu(const struct record *record)
{
	return record->has_cpu ? (int32_t)record->cpu : -1;
}

static int32_t record_tid(const struct record *record)
{
	return record->thread ? record->thread->tid : -1;
}

static void add_report(struct trace *trace, const struct record *record, struct cursor *body)
{
	struct aux_report report = { .time = record->time,
				     .cpu = record_cpu(record),
				     .tid = record_tid(record) };

	report.offset = cursor_u64(body);
	report.size = cursor_u64(body);
	report.flags = cursor_u64(body);
	if (!body->failed)
		vector_push(&trace->reports, report);
}

void trace_add(struct trace *trace, const struct record *record)
{
	history_add(&trace->history, record);
	if (record->type != RECORD_PERF)
		return;

	struct cursor body = cursor_over(record->perf.body, 0, record->machine->big_endian);

	if (record->perf.kind == PERF_RECORD_AUX)
		add_report(trace, record, &body);
	else if (record->perf.kind == PERF_RECORD_AUX_OUTPUT_HW_ID)
		vector_push(&trace->source_ids,
			    (struct source_id){ record_cpu(record), cursor_u64(&body) });
	else if (record->perf.kind == PERF_RECORD_AUXTRACE_INFO && !trace->info.data)
		trace->info = bytes_clone(record->perf.body);
}

struct aux_buffer *trace_buffer(struct trace *trace, const struct record *record)
{
	vector_for_each(buffer, &trace->buffers)
		if (buffer->queue == record->aux_data.queue)
			return buffer;
	vector_push(&trace->buffers, (struct aux_buffer){ .queue = record->aux_data.queue,
							  .cpu = record_cpu(record),
							  .tid = record_tid(record) });
	return &vector_last(&trace->buffers);
}

/*
 * A report whose bytes are all missing gets an empty buffer, so that the gap is told of. NULL if it
 * does not say enough to tell the buffers apart.
 */
static struct aux_buffer *buffer_of_report(struct trace *trace, const struct aux_report *report)
{
	bool is_vague = false;

	vector_for_each(buffer, &trace->buffers) {
		int32_t owner = buffer->cpu == -1 ? report->tid : report->cpu;

		if (owner == (buffer->cpu == -1 ? buffer->tid : buffer->cpu))
			return buffer;
		is_vague |= owner == -1;
	}
	if (is_vague)
		return trace->buffers.count == 1 ? trace->buffers.items : NULL;
	vector_push(&trace->buffers, (struct aux_buffer){ .cpu = report->cpu, .tid = report->tid });
	return &vector_last(&trace->buffers);
}

struct error *trace_finish(struct trace *trace, const struct model *model)
{
	struct cursor info = cursor_over(trace->info, 0, trace->machine->big_endian);
	uint32_t type = cursor_u32(&info), pmu = 0;

	cursor_skip(&info, 4);
	trace->decoder = decoder_by_type(type);
	if (!trace->info.data)
		return error_new(
			"the recording has AUX data, but no AUXTRACE_INFO to say of what kind");
	if (!trace->decoder)
		return error_new("AUX data of type %u is not Intel PT, CoreSight or Arm SPE", type);
	if (trace->decoder->lacking)
		return error_new("this build cannot decode %s: it was made without %s",
				 trace->decoder->name, trace->decoder->lacking);

	history_finish(&trace->history);
	trace->clock = machine_clock(trace->machine);
	trace->settings = xcalloc(1, trace->decoder->settings_size);
	TRY(trace->decoder->configure(trace, &info, &pmu));
	if (info.failed)
		return error_new("the recording's description of its %s trace is cut short",
				 trace->decoder->name);
	trace->event = model_event_of_type(model, trace->machine, pmu);

	vector_for_each(report, &trace->reports) {
		struct aux_buffer *buffer = buffer_of_report(trace, report);

		if (buffer)
			vector_push(&buffer->reports, *report);
	}
	vector_deinit(&trace->reports);
	return NULL;
}

char *trace_cpuid(const struct trace *trace)
{
	const struct feature *feature = machine_feature(trace->machine, FEATURE_CPUID);
	struct cursor cursor = cursor_over(feature ? feature->data : (struct bytes){}, 0,
					   trace->machine->big_endian);

	return bytes_to_string(cursor_bytes(&cursor, cursor_u32(&cursor)));
}

struct lane *trace_add_lane(struct trace *trace, const struct aux_buffer *buffer)
{
	vector_push(&trace->lanes, (struct lane){ .buffer = buffer });
	return &vector_last(&trace->lanes);
}

static enum trouble report_trouble(const struct aux_report *report)
{
	if (report->flags & PERF_AUX_FLAG_TRUNCATED)
		return TROUBLE_TRUNCATED;
	if (report->flags & PERF_AUX_FLAG_PARTIAL)
		return TROUBLE_PARTIAL;
	return report->flags & PERF_AUX_FLAG_COLLISION ? TROUBLE_COLLISION : TROUBLE_NONE;
}

static uint64_t chunk_end(const struct aux_chunk *chunk)
{
	return chunk->offset + chunk->size;
}

/*
 * Adds the stretches that hold a range of offsets, looking from the chunk `*next` on. One that is
 * followed by missing bytes says so. It returns the offset up to which it found bytes.
 */
static uint64_t cut_range(const struct aux_buffer *buffer, uint64_t start, uint64_t end,
			  const struct aux_report *report, size_t *next, struct lane *cuts)
{
	size_t first = cuts->stretches.count;

	while (*next < buffer->chunks.count && start < end) {
		const struct aux_chunk *chunk = &buffer->chunks.items[*next];
		uint64_t from = max(start, chunk->offset), to = min(end, chunk_end(chunk));
		struct stretch *last = cuts->stretches.count > first ?
					       &vector_last(&cuts->stretches) :
					       NULL;
		uint64_t position = chunk->position + from - chunk->offset;

		if (from < to && last && from == start && last->end == position) {
			last->end += to - from;
		} else if (from < to) {
			if (last && from > start)
				last->trouble = TROUBLE_GAP;
			vector_push(&cuts->stretches,
				    (struct stretch){ position, position + to - from, chunk,
						      report });
		}
		start = from < to ? to : start;
		if (chunk_end(chunk) > end)
			break;
		++*next;
	}
	return start;
}

static void add_trouble(struct lane *cuts, enum trouble trouble, const struct aux_report *report)
{
	if (trouble)
		vector_push(&cuts->stretches,
			    (struct stretch){ .report = report, .trouble = trouble });
}

/* In a ring that is overwritten, the offset is that of the end, and loss is the rule. */
static bool overwrites(const struct aux_report *report)
{
	return report->flags & PERF_AUX_FLAG_OVERWRITE;
}

static uint64_t report_end(const struct aux_report *report)
{
	return report->offset + (overwrites(report) ? 0 : report->size);
}

void trace_cut_at_trouble(const struct aux_buffer *buffer, struct lane *cuts)
{
	const struct aux_report *last = buffer->reports.count ? &vector_last(&buffer->reports) :
								NULL;
	uint64_t done = 0;
	size_t next = 0;

	vector_for_each(report, &buffer->reports) {
		if (report_trouble(report))
			done = cut_range(buffer, done, report_end(report), NULL, &next, cuts);
		add_trouble(cuts, report_trouble(report), report);
	}
	done = cut_range(buffer, done, UINT64_MAX, NULL, &next, cuts);
	if (last && !overwrites(last) && report_end(last) > done + AUX_PADDING_MAX)
		add_trouble(cuts, TROUBLE_GAP, last);
}

void trace_cut_at_reports(const struct aux_buffer *buffer, struct lane *cuts)
{
	uint64_t explained = AUX_PADDING_MAX * buffer->chunks.count;
	size_t next = 0;

	if (!buffer->reports.count) {
		trace_cut_at_trouble(buffer, cuts);
		return;
	}
	vector_for_each(report, &buffer->reports) {
		uint64_t end = report_end(report);
		bool is_whole = cut_range(buffer, end - min(report->size, end), end, report, &next,
					  cuts) >= end;

		add_trouble(cuts,
			    is_whole || overwrites(report) ? report_trouble(report) : TROUBLE_GAP,
			    report);
		explained += overwrites(report) ? buffer->size : report->size;
	}
	/* The records for the other bytes were lost. */
	if (explained < buffer->size)
		add_trouble(cuts, TROUBLE_NO_SYNC, &vector_last(&buffer->reports));
}

struct context trace_context(const struct trace *trace, const struct aux_buffer *buffer,
			     const struct stretch *stretch, uint64_t time)
{
	struct context context = { .cpu = buffer->cpu, .tid = -1, .time = time };

	if (stretch->report)
		context.tid = stretch->report->tid;
	if (context.tid == -1 && buffer->cpu == -1)
		context.tid = buffer->tid;
	history_locate(&trace->history, &context);
	if (context.tid == -1) {
		context.tid = buffer->tid;
		history_locate(&trace->history, &context);
	}
	return context;
}
