/*
 * Pairs what opens with what closes. A switch out can show twice, first as a sample with the
 * stack and then as a RECORD_SWITCH; the sample is the one that is kept.
 */
#include "lib/span/spanner.h"

#include <linux/perf_event.h>

#include "lib/span/event.h"

#define OPEN_MAX 65536 /* in one thread; a return probe may never fire */
#define RETURNED_TEXT_SIZE 64
#define EVENT_CONTEXT_SWITCH BIT(26)

/* Of sched_switch's prev_state: any way of sleeping, and the two of being dead. */
#define STATE_ASLEEP 0xff
#define STATE_DEAD 0x30

struct opening {
	struct record *record;
	string_id call; /* 0 for a switch */
	bool preempted, confirmed; /* of a switch; RECORD_SWITCH confirms it */
};

/* By thread ID alone, which is all that sched_switch says of the next thread. */
struct track {
	struct track_key {
		uint32_t machine;
		int32_t tid;
	} key;
	VECTOR(struct opening) open; /* the oldest first */
	bool has_switched;
};

struct derived_event {
	struct derived_key {
		uint32_t opening, closing; /* closing is 0 for a switch */
	} key;
	struct event *event;
};

struct spanner {
	struct model *model;
	struct span_roles *roles;
	span_writer *write;
	void *context;

	TABLE(struct track) tracks;
	TABLE(struct derived_event) derived;
	MEMO(struct event *) switch_events; /* by machine, for switches without a sample */
	bool has_switch_records, switched_out, switched_in;
	uint64_t latest; /* the time of the last record that was passed on */
	struct buffer added;
	struct span_counts counts;
};

struct spanner *spanner_create(struct model *model, struct span_roles *roles, span_writer *write,
			       void *context)
{
	struct spanner *spanner = xnew(struct spanner);

	*spanner = (struct spanner){
		.model = model, .roles = roles, .write = write, .context = context
	};
	return spanner;
}

static void abandon_track(struct spanner *spanner, struct track *track)
{
	spanner->counts.unclosed += track->open.count;
	vector_for_each(opening, &track->open)
		free(opening->record);
	vector_deinit(&track->open);
	track->has_switched = false;
}

static void abandon_all(struct spanner *spanner)
{
	for (uint32_t row = 1; row <= spanner->tracks.count; row++)
		abandon_track(spanner, &spanner->tracks.rows[row]);
	table_deinit(&spanner->tracks);
}

void spanner_destroy(struct spanner *spanner)
{
	abandon_all(spanner);
	table_deinit(&spanner->derived);
	memo_deinit(&spanner->switch_events);
	buffer_deinit(&spanner->added);
	free(spanner);
}

struct span_counts spanner_finish(struct spanner *spanner)
{
	abandon_all(spanner);
	spanner->counts.lacks_switch_ins = spanner->switched_out && !spanner->switched_in;
	return spanner->counts;
}

static struct track *track_of(struct spanner *spanner, const struct machine *machine, int32_t tid)
{
	struct track_key key = { machine->id, tid };
	uint32_t row = table_intern(&spanner->tracks, &key);

	return &spanner->tracks.rows[row];
}

static void remove_opening(struct track *track, size_t index)
{
	struct opening *opening = &track->open.items[index];

	free(opening->record);
	memmove(opening, opening + 1, (--track->open.count - index) * sizeof(*opening));
}

static void add_opening(struct spanner *spanner, struct track *track, const struct record *record,
			struct opening opening)
{
	if (track->open.count == OPEN_MAX)
		abandon_track(spanner, track);
	opening.record = record_clone(record);
	vector_push(&track->open, opening);
}

/* Starts the added fields of a span with room for its duration. The outcome comes next. */
static struct buffer *begin_fields(struct spanner *spanner)
{
	spanner->added.size = 0;
	buffer_put_le64(&spanner->added, 0);
	return &spanner->added;
}

static void write_span(struct spanner *spanner, const struct record *opening,
		       const struct record *closing, uint32_t closing_event,
		       const struct event_field *outcome)
{
	struct derived_key key = { opening->event->id, closing_event };
	uint32_t row = table_intern(&spanner->derived, &key);
	struct event **event = &spanner->derived.rows[row].event;
	struct record span = *opening;

	if (!*event)
		*event = span_event_add(spanner->model, opening->event, outcome);
	span.event = *event;
	span.late = span.time < spanner->latest;
	span.sample.fields |= BIT(SAMPLE_PERIOD);
	span.sample.period = closing->time - min(closing->time, opening->time);
	store_le64(spanner->added.data, span.sample.period);
	buffer_put_bytes(&spanner->added, opening->sample.added);
	sample_set_bytes(&span.sample, SAMPLE_ADDED, buffer_view(&spanner->added));

	spanner->latest = max(spanner->latest, span.time);
	spanner->counts.spans++;
	spanner->write(spanner->context, &span);
}

/* Calls. */

static void write_call(struct spanner *spanner, const struct record *entry,
		       const struct record *exit, const struct event_field *returned)
{
	struct buffer *fields = begin_fields(spanner);
	struct event_field outcome = { .name = "retval" };
	struct field_value value;

	if (returned) {
		event_read_field(exit->event, returned, &exit->sample, &value);
		outcome.type = returned->type;
		outcome.size = field_is_number(returned) ? sizeof(uint64_t) : RETURNED_TEXT_SIZE;
		if (field_is_number(returned)) {
			buffer_put_le64(fields, value.number);
		} else {
			size_t size = min(value.bytes.size, outcome.size);

			buffer_put(fields, value.bytes.data, size);
			buffer_fill(fields, 0, outcome.size - size);
		}
	}
	write_span(spanner, entry, exit, exit->event->id, returned ? &outcome : NULL);
}

static void close_call(struct spanner *spanner, struct track *track, const struct record *exit,
		       const struct span_role *role)
{
	for (size_t i = track->open.count; i--;) {
		if (track->open.items[i].call != role->call)
			continue;
		write_call(spanner, track->open.items[i].record, exit, role->outcome);
		remove_opening(track, i);
		return;
	}
	spanner->counts.unopened++;
}

/* Switches. Nothing happens in a thread that is off the CPU, so its switches are the last open. */

static struct opening *last_switch(const struct track *track)
{
	return track->open.count && !vector_last(&track->open).call ? &vector_last(&track->open) :
								      NULL;
}

/* The thread runs, so it came back unseen. */
static void abandon_switches(struct spanner *spanner, struct track *track)
{
	for (; last_switch(track); spanner->counts.unclosed++)
		remove_opening(track, track->open.count - 1);
}

static void switch_in(struct spanner *spanner, struct track *track, const struct record *record)
{
	const struct event_field outcome = { .name = "preempted", .size = 1 };

	/* A thread's first time on a CPU ends no wait that was recorded. */
	spanner->counts.unopened += track->has_switched && !last_switch(track);
	for (const struct opening *opening; (opening = last_switch(track));) {
		buffer_put_byte(begin_fields(spanner), opening->preempted);
		write_span(spanner, opening->record, record, 0, &outcome);
		remove_opening(track, track->open.count - 1);
		spanner->switched_in = true;
	}
}

/* Switches that have no sample belong with those that have one, or else to an event of ours. */
static struct event *switch_event(struct spanner *spanner, struct machine *machine)
{
	struct event **known = memo_at(&spanner->switch_events, 0, machine->id);
	const char *name = "context-switches";
	uint8_t attr[PERF_ATTR_SIZE_VER0] = {};

	if (*known)
		return *known;
	vector_for_each(event, &spanner->model->events)
		if (span_role_of(spanner->roles, spanner->model, *event).kind == ROLE_SWITCH_OUT)
			name = (*event)->name;
	store_le32(attr + offsetof(struct perf_event_attr, type), PERF_TYPE_SOFTWARE);
	store_le32(attr + offsetof(struct perf_event_attr, size), sizeof(attr));
	store_le64(attr + offsetof(struct perf_event_attr, config), PERF_COUNT_SW_CONTEXT_SWITCHES);
	store_le64(attr + offsetof(struct perf_event_attr, sample_type),
		   PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
	*known = model_add_event(spanner->model, machine);
	event_set_name(*known, bytes_of_string(name));
	event_set_attr(*known, bytes_of(attr, sizeof(attr)));
	return *known;
}

static void switch_out(struct spanner *spanner, struct track *track, const struct record *record)
{
	if (last_switch(track) && last_switch(track)->confirmed)
		abandon_switches(spanner, track);
	if (!last_switch(track)) {
		struct record sample = { .type = RECORD_SAMPLE,
					 .has_time = true,
					 .has_cpu = record->has_cpu,
					 .cpu = record->cpu,
					 .time = record->time,
					 .machine = record->machine,
					 .thread = record->thread,
					 .event = switch_event(spanner, record->machine) };

		add_opening(spanner, track, &sample, (struct opening){});
	}
	for (size_t i = track->open.count; i-- && !track->open.items[i].call;) {
		track->open.items[i].confirmed = true;
		track->open.items[i].preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	}
	track->has_switched = spanner->switched_out = true;
}

static bool read_number(const struct record *record, const struct event_field *field,
			uint64_t *number)
{
	struct field_value value;

	if (!field || !event_read_field(record->event, field, &record->sample, &value))
		return false;
	*number = value.number;
	return true;
}

/* Two events may tell of one switch, but no event tells of it twice. */
static bool holds_earlier_switch(const struct track *track, const struct event *event)
{
	for (size_t i = track->open.count; i-- && !track->open.items[i].call;)
		if (track->open.items[i].confirmed || track->open.items[i].record->event == event)
			return true;
	return false;
}

static void add_switch_sample(struct spanner *spanner, const struct record *record,
			      const struct span_role *role)
{
	int32_t tid = record->thread->tid;
	struct track *track = track_of(spanner, record->machine, tid);
	uint64_t state = 0, previous, next;
	bool has_state = read_number(record, role->outcome, &state);

	if (holds_earlier_switch(track, record->event))
		abandon_switches(spanner, track);
	if (tid > 0 && !(state & STATE_DEAD)) {
		add_opening(spanner, track, record,
			    (struct opening){ .preempted = has_state && !(state & STATE_ASLEEP) });
		spanner->switched_out = true;
	}
	/* Inside a PID namespace, the tracepoint's IDs are not those of the samples. */
	if (!spanner->has_switch_records && read_number(record, role->previous, &previous) &&
	    (tid < 0 || (int32_t)previous == tid) && read_number(record, role->next, &next))
		switch_in(spanner, track_of(spanner, record->machine, (int32_t)next), record);
}

static void add_sample(struct spanner *spanner, const struct record *record)
{
	struct span_role role = span_role_of(spanner->roles, spanner->model, record->event);

	if (role.kind == ROLE_NONE)
		return;
	if (!record->thread || !record->has_time) {
		*(role.kind == ROLE_EXIT ? &spanner->counts.unopened :
					   &spanner->counts.unclosed) += 1;
		return;
	}
	if (role.kind == ROLE_SWITCH_OUT) {
		add_switch_sample(spanner, record, &role);
		return;
	}

	struct track *track = track_of(spanner, record->machine, record->thread->tid);

	abandon_switches(spanner, track);
	if (role.kind == ROLE_ENTRY)
		add_opening(spanner, track, record, (struct opening){ .call = role.call });
	else
		close_call(spanner, track, record, &role);
}

static void add_switch(struct spanner *spanner, const struct record *record)
{
	spanner->has_switch_records = true;
	if (!record->thread || !record->has_time || record->thread->tid <= 0)
		return;

	struct track *track = track_of(spanner, record->machine, record->thread->tid);

	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
		switch_out(spanner, track, record);
	else
		switch_in(spanner, track, record);
}

static void keep_all(struct spanner *spanner)
{
	for (uint32_t row = 1; row <= spanner->tracks.count; row++)
		vector_for_each(opening, &spanner->tracks.rows[row].open)
			model_keep(spanner->model, opening->record);
}

void spanner_add(struct spanner *spanner, const struct record *record)
{
	if (record->type != RECORD_SAMPLE && record->type != RECORD_SWITCH && record->has_time)
		spanner->latest = max(spanner->latest, record->time);
	switch (record->type) {
	case RECORD_SAMPLE: add_sample(spanner, record); break;
	case RECORD_SWITCH: add_switch(spanner, record); break;
	case RECORD_RESET: keep_all(spanner); break;
	case RECORD_EVENT:
		spanner->has_switch_records |= (record->event->attr.flags & EVENT_CONTEXT_SWITCH) !=
					       0;
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		abandon_track(spanner, track_of(spanner, record->machine, record->task.child->tid));
		break;
	/* What was lost may have closed anything, and a wrong pair looks like a slow call. */
	case RECORD_LOST:
		if (record_is_loss(record))
			abandon_all(spanner);
		break;
	case RECORD_SEGMENT:
		abandon_all(spanner);
		spanner->latest = 0;
		spanner->has_switch_records = false;
		break;
	default: break;
	}
}
