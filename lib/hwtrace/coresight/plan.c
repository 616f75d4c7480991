/* Finds which tracer wrote what. */
#include "lib/hwtrace/coresight/tracers.h"

#define TRACE_ID_LAST 0x6f
#define AUX_FORMAT_RAW 0x100
#define SCAN_SIZE KIB(64)

struct error *tracers_configure(struct trace *trace, struct cursor *info, uint32_t *pmu)
{
	struct tracers *tracers = trace->settings;

	TRY(tracers_read(tracers, info, pmu));
	/*
	 * Newer kernels hand out IDs as tracing starts, and then those of the metadata mean
	 * nothing.
	 */
	vector_for_each(tracer, &tracers->all) {
		if (trace->source_ids.count)
			tracer->trace_id = 0;
		vector_for_each(id, &trace->source_ids)
			if (id->cpu == tracer->cpu)
				tracer->trace_id = id->value & TRACE_ID_MASK;
	}
	return NULL;
}

bool tracer_is_timed(const struct trace *trace, const struct tracer *tracer)
{
	return trace->event && (trace->event->attr.config & TRACER_TIMESTAMPS) &&
	       !trace->itrace.timeless &&
	       (trace->itrace.trusts_timestamps ||
		(tracer->has_kernel_clock && trace->clock.is_known));
}

/* IDs are unique only within a sink, so the tracer of the CPU at hand comes first. */
static const struct tracer *find_tracer(const struct tracers *tracers, int32_t cpu,
					uint8_t trace_id)
{
	const struct tracer *found = NULL;

	vector_for_each(tracer, &tracers->all)
		if ((!trace_id || tracer->trace_id == trace_id) && (!found || tracer->cpu == cpu))
			found = tracer;
	return found;
}

/* Lists the IDs in formatted frames, in the order of their first use, and counts them. */
static size_t list_ids(const struct aux_buffer *buffer, const struct stretch *stretch,
		       uint8_t ids[TRACE_ID_LAST])
{
	AUTO_BUFFER struct buffer window = {};
	size_t count = 0;

	for (uint64_t at = stretch->start; at < stretch->end; at += SCAN_SIZE) {
		struct bytes data = aux_buffer_read(buffer, at, min(stretch->end - at, SCAN_SIZE),
						    &window);

		/* An even byte with its low bit set is an ID. */
		for (size_t i = 0; i < data.size; i += 2) {
			uint8_t id = data.data[i] >> 1;

			if ((data.data[i] & 1) && id && id <= TRACE_ID_LAST &&
			    !memchr(ids, id, count))
				ids[count++] = id;
		}
	}
	return count;
}

/* Tracers that share a sink run side by side, so those that tell the time get a lane each. */
static void add_stretch(struct trace *trace, size_t first_lane, const struct tracer *tracer,
			struct stretch stretch)
{
	const struct tracers *tracers = trace->settings;
	struct lane *lane = &trace->lanes.items[first_lane];
	const struct aux_buffer *buffer = lane->buffer;

	if (!tracer) {
		vector_push(&lane->stretches,
			    (struct stretch){ .report = stretch.report,
					      .trouble = TROUBLE_UNKNOWN_SOURCE });
		return;
	}
	stretch.source |= (uint32_t)(tracer - tracers->all.items);
	if (tracer_is_timed(trace, tracer) && buffer->cpu != -1 && tracer->cpu != buffer->cpu) {
		size_t i = first_lane + 1;

		while (i < trace->lanes.count &&
		       trace->lanes.items[i].stretches.items[0].source != stretch.source)
			i++;
		lane = i < trace->lanes.count ? &trace->lanes.items[i] :
						trace_add_lane(trace, buffer);
	}
	vector_push(&lane->stretches, stretch);
}

void tracers_plan(struct trace *trace, const struct aux_buffer *buffer)
{
	size_t first_lane = trace->lanes.count;
	struct lane cuts = {};

	trace_add_lane(trace, buffer);
	trace_cut_at_reports(buffer, &cuts);
	vector_for_each(cut, &cuts.stretches) {
		int32_t cpu = cut->report && cut->report->cpu != -1 ? cut->report->cpu :
								      buffer->cpu;
		struct stretch stretch = { cut->start, cut->end, cut->chunk, cut->report };
		uint8_t ids[TRACE_ID_LAST];

		if (cut->chunk && cut->report && (cut->report->flags & AUX_FORMAT_RAW)) {
			stretch.source = SOURCE_IS_RAW;
			add_stretch(trace, first_lane, find_tracer(trace->settings, cpu, 0),
				    stretch);
		} else {
			for (size_t i = 0, count = list_ids(buffer, cut, ids); i < count; i++)
				add_stretch(trace, first_lane,
					    find_tracer(trace->settings, cpu, ids[i]), stretch);
		}
		if (cut->trouble)
			vector_push(&trace->lanes.items[first_lane].stretches,
				    (struct stretch){ .report = cut->report,
						      .trouble = cut->trouble });
	}
	vector_deinit(&cuts.stretches);
}
