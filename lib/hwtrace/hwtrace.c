/* Keeps the traces of a recording, and merges their lanes by time. */
#include "lib/hwtrace/hwtrace.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "lib/hwtrace/jobs.h"
#include "lib/hwtrace/synth.h"

/* One thread makes the samples, and cannot keep up with more than a few that decode. */
#define THREADS_DEFAULT_MAX 8
#define THREADS_MAX 64

/* A trace that is being decoded. */
struct session {
	struct jobs *jobs;
	struct synth *synth;
};

struct reading {
	struct session session;
	size_t lane;
	const struct batch *batch;
	const struct step *step, *end; /* there is always a next step */
	uint64_t next_time;
	struct position position;
};

struct hwtrace {
	struct hwtrace_options options;
	VECTOR(struct trace *) traces; /* by the id of their machine; some are NULL */
	VECTOR(struct trace *) described; /* for each AUXTRACE_INFO; NULL if it is a repeat */
	struct code code;
	struct pool pool;

	struct destination destination;
	size_t descriptions_met;
	VECTOR(struct session) sessions;
	VECTOR(struct reading) readings;
};

struct hwtrace *hwtrace_create(const struct hwtrace_options *options)
{
	struct hwtrace *hwtrace = xnew(struct hwtrace);

	hwtrace->options = *options;
	pool_init(&hwtrace->pool, min(options->threads, THREADS_MAX));
	if (!options->threads && hwtrace->pool.spare >= THREADS_DEFAULT_MAX)
		pool_init(&hwtrace->pool, THREADS_DEFAULT_MAX);
	return hwtrace;
}

static void end_sessions(struct hwtrace *hwtrace)
{
	vector_for_each(session, &hwtrace->sessions) {
		jobs_destroy(session->jobs);
		synth_destroy(session->synth);
	}
	hwtrace->sessions.count = hwtrace->readings.count = 0;
}

void hwtrace_destroy(struct hwtrace *hwtrace)
{
	end_sessions(hwtrace);
	vector_for_each(trace, &hwtrace->traces) {
		if (*trace)
			trace_deinit(*trace);
		free(*trace);
	}
	code_deinit(&hwtrace->code);
	binaries_deinit(&hwtrace->destination.binaries);
	vector_deinit(&hwtrace->traces);
	vector_deinit(&hwtrace->described);
	vector_deinit(&hwtrace->sessions);
	vector_deinit(&hwtrace->readings);
	free(hwtrace);
}

static struct trace *trace_of(struct hwtrace *hwtrace, const struct machine *machine)
{
	while (hwtrace->traces.count <= machine->id)
		vector_push(&hwtrace->traces, NULL);

	struct trace **trace = &hwtrace->traces.items[machine->id];

	if (!*trace) {
		*trace = xnew(struct trace);
		(*trace)->machine = machine;
	}
	return *trace;
}

static bool is_perf_record(const struct record *record, uint64_t kind)
{
	return record->type == RECORD_PERF && record->perf.kind == kind && record->machine;
}

bool hwtrace_survey(struct hwtrace *hwtrace, const struct record *record)
{
	if (!record->machine)
		return true;

	struct trace *trace = trace_of(hwtrace, record->machine);

	if (is_perf_record(record, PERF_RECORD_AUXTRACE_INFO))
		vector_push(&hwtrace->described, trace->info.data ? NULL : trace);
	trace_add(trace, record);
	return !is_perf_record(record, PERF_RECORD_AUX);
}

void hwtrace_survey_data(struct hwtrace *hwtrace, const struct record *record, int fd,
			 uint64_t offset)
{
	if (record->machine)
		aux_buffer_add(trace_buffer(trace_of(hwtrace, record->machine), record),
			       &record->aux_data, fd, offset);
}

static struct error *plan_trace(struct hwtrace *hwtrace, struct trace *trace,
				const struct model *model)
{
	const char *letters = hwtrace->options.letters;

	trace->code = &hwtrace->code;
	trace->history.has_guest_code = hwtrace->options.guest_code;
	TRY(trace_finish(trace, model));
	TRY(itrace_parse(letters ? letters : trace->decoder->default_letters, &trace->itrace));
	vector_for_each(buffer, &trace->buffers)
		trace->decoder->plan(trace, buffer);
	return NULL;
}

struct error *hwtrace_plan(struct hwtrace *hwtrace, struct model *model)
{
	TRY(code_init(&hwtrace->code, model, &hwtrace->options.code));
	vector_for_each(trace, &hwtrace->traces)
		if (*trace &&
		    ((*trace)->buffers.count || ((*trace)->reports.count && (*trace)->info.data)))
			TRY(plan_trace(hwtrace, *trace, model));
	return NULL;
}

void hwtrace_start(struct hwtrace *hwtrace, struct hwtrace_output output)
{
	hwtrace->destination.to = output;
	binaries_init(&hwtrace->destination.binaries, output.model, hwtrace->options.code.paths);
	/* The code is read for the first pass's model, whose notices nobody sees any more. */
	notices_add_source(&output.model->notices, &hwtrace->code.binaries.source);
}

/* A lane that has no time at all comes after every record, when all threads have their names. */
static uint64_t next_time(const struct reading *reading)
{
	uint64_t time = reading->position.time;

	for (const struct step *step = reading->step; step < reading->end; step++)
		if (time || step->time)
			return max(time, step->time);
	return UINT64_MAX;
}

/* Moves on to the next batch that has steps. False at the end of the lane. */
static bool refill(struct reading *reading)
{
	do
		reading->batch = jobs_next(reading->session.jobs, reading->lane);
	while (reading->batch && !reading->batch->steps.count);
	if (!reading->batch)
		return false;
	reading->step = reading->batch->steps.items;
	reading->end = reading->step + reading->batch->steps.count;
	return true;
}

static void begin_session(struct hwtrace *hwtrace, const struct trace *trace,
			  struct machine *machine)
{
	struct session session = { jobs_create(trace, &hwtrace->pool),
				   synth_create(trace, machine, &hwtrace->destination) };

	vector_push(&hwtrace->sessions, session);
	for (size_t i = 0; i < trace->lanes.count; i++) {
		struct reading reading = { .session = session, .lane = i };
		struct context context = trace_context(trace, trace->lanes.items[i].buffer,
						       &(struct stretch){}, 0);

		synth_enter(session.synth, &reading.position, &context);
		if (!refill(&reading))
			continue;
		reading.next_time = next_time(&reading);
		vector_push(&hwtrace->readings, reading);
	}
}

/* Takes the steps of a lane up to and including a time, or until the model is full. */
static void read_lane(struct hwtrace *hwtrace, struct reading *reading, uint64_t limit)
{
	do {
		reading->step = synth_take(reading->session.synth, &reading->position,
					   reading->batch, reading->step);
		if (unlikely(reading->step == reading->end) && !refill(reading)) {
			const struct reading *last = &vector_last(&hwtrace->readings);

			memmove(reading, reading + 1, (size_t)(last - reading) * sizeof(*reading));
			hwtrace->readings.count--;
			return;
		}
	} while (reading->step->time <= limit && !model_is_full(hwtrace->destination.to.model));
	reading->next_time = next_time(reading);
}

/* The lane whose next step is the earliest, if it is due. `until` is how far it may be read. */
static struct reading *next_lane(struct hwtrace *hwtrace, uint64_t limit, uint64_t *until)
{
	struct reading *first = NULL;

	*until = limit;
	vector_for_each(reading, &hwtrace->readings) {
		/* No sample may follow the end of its machine. */
		bool is_ending = reading->session.synth->record.machine->state != MACHINE_OPEN;

		if (!is_ending && (!limit || reading->next_time > limit))
			continue;
		if (first)
			*until = min(*until, max(first->next_time, reading->next_time));
		if (!first || reading->next_time < first->next_time)
			first = reading;
	}
	if (first)
		*until = max(*until, first->next_time);
	return first;
}

/* A limit of 0 lets no step pass. False if it stops because the model is full. */
static bool decode(struct hwtrace *hwtrace, uint64_t limit)
{
	uint64_t until;

	for (struct reading *reading; (reading = next_lane(hwtrace, limit, &until));) {
		read_lane(hwtrace, reading, until);
		if (model_is_full(hwtrace->destination.to.model))
			return false;
	}
	return true;
}

/* Says in an event's attr that its samples will have the stacks that G and L add. */
static void announce_stacks(const struct hwtrace *hwtrace, struct event *event)
{
	const size_t offset = offsetof(struct perf_event_attr, sample_type);
	size_t id = event->machine->id;
	const struct trace *trace = id < hwtrace->traces.count ? hwtrace->traces.items[id] : NULL;
	AUTO_BUFFER struct buffer attr = {};

	if (!trace || !trace->lanes.count || event->attr_bytes.size < offset + 8 ||
	    (trace->event && event->attr.type == trace->event->attr.type))
		return;
	buffer_put_bytes(&attr, event->attr_bytes);
	store_le64(attr.data + offset,
		   event->attr.sample_type |
			   (trace->itrace.added_stack_depth ? PERF_SAMPLE_CALLCHAIN : 0) |
			   (trace->itrace.added_branch_depth ? PERF_SAMPLE_BRANCH_STACK : 0));
	event_set_attr(event, buffer_view(&attr));
}

static void add_stacks(struct hwtrace *hwtrace, struct record *record)
{
	vector_for_each(session, &hwtrace->sessions)
		if (session->synth->follows_calls &&
		    session->synth->record.machine == record->machine && record->thread &&
		    record->sample.ip)
			synth_add_stacks(session->synth, record);
}

bool hwtrace_decode_until(struct hwtrace *hwtrace, struct record *record)
{
	struct destination *destination = &hwtrace->destination;
	bool is_last = record->type == RECORD_END || record->type == RECORD_SEGMENT;
	uint64_t time = record->has_time ? record->time : 0;

	if (!decode(hwtrace, is_last ? UINT64_MAX : time - !!time))
		return false;
	destination->time = max(destination->time, time);
	if (is_last) {
		vector_for_each(session, &hwtrace->sessions)
			synth_finish(session->synth);
		end_sessions(hwtrace);
		destination->time = 0;
	} else if (record->type == RECORD_EVENT) {
		announce_stacks(hwtrace, record->event);
	} else if (record->type == RECORD_SAMPLE) {
		add_stacks(hwtrace, record);
	} else if (is_perf_record(record, PERF_RECORD_AUXTRACE_INFO)) {
		const struct trace *trace = hwtrace->described.items[hwtrace->descriptions_met++];

		if (trace && trace->lanes.count)
			begin_session(hwtrace, trace, record->machine);
	}
	return true;
}

static void dump_lane(const struct trace *trace, const struct lane *lane, struct sink *sink)
{
	struct batch batch = {};
	struct decoding decoding = { trace, lane->buffer, .batch = &batch, .text = &sink->buffer };
	AUTO_BUFFER struct buffer window = {};

	buffer_printf(&sink->buffer, "# %s: queue %" PRIu64 ", cpu %d, tid %d, %" PRIu64 " bytes\n",
		      trace->decoder->name, lane->buffer->queue, lane->buffer->cpu,
		      lane->buffer->tid, lane->buffer->size);
	vector_for_each(stretch, &lane->stretches) {
		decoding_begin(&decoding, stretch);
		while (decoding_advance(&decoding, &window) && !sink->error)
			sink_poll(sink);
		if (stretch->trouble)
			buffer_printf(&sink->buffer, "# %s\n",
				      synth_trouble_name(stretch->trouble));
		batch.steps.count = batch.contexts.count = 0;
		sink_poll(sink);
	}
	decoding_deinit(&decoding);
	vector_deinit(&batch.steps);
	vector_deinit(&batch.contexts);
}

void hwtrace_dump(struct hwtrace *hwtrace, struct sink *sink)
{
	vector_for_each(trace, &hwtrace->traces)
		for (size_t i = 0; *trace && i < (*trace)->lanes.count; i++)
			dump_lane(*trace, &(*trace)->lanes.items[i], sink);
}
