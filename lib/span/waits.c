/*
 * Pairs a switch out with the switch in. A switch out can show twice, first as a sample with the
 * stack and then as a RECORD_SWITCH; the sample is the one that is kept. Nothing happens in a
 * thread that is off the CPU, so its switches are the last that are open.
 */
#include <linux/perf_event.h>

#include "lib/span/state.h"
#include "lib/span/wakeup.h"

/* Of sched_switch's prev_state: any way of sleeping, and the two of being dead. */
#define STATE_ASLEEP 0xff
#define STATE_DEAD 0x30

/* A thread can be woken on its way off the CPU, up to this many nanoseconds before its switch. */
#define WAKEUP_LEAD_MAX 100000

static struct opening *last_switch(const struct track *track)
{
	return track->open.count && !vector_last(&track->open).call ? &vector_last(&track->open) :
								      NULL;
}

static void add_wakeup(struct spanner *spanner, struct record *span, const struct record *wakeup)
{
	if (!wakeup || wakeup->time + WAKEUP_LEAD_MAX < span->time) {
		spanner->counts.unwoken++;
		return;
	}
	wakeup_add_fields(&spanner->annex, span, wakeup);
	if (!spanner->plan->joins_wakers)
		return;
	if (sample_needs_unwinding(&span->sample) || sample_needs_unwinding(&wakeup->sample))
		spanner->counts.lacks_unwinding = true;
	else
		wakeup_join_stacks(spanner->model, &spanner->builder, span, wakeup);
}

static void end_wait(struct spanner *spanner, struct track *track, uint64_t end, enum ending ending)
{
	const struct opening *opening = last_switch(track);
	struct record span = span_begin(spanner, opening->record, end);

	annex_add_flag(&spanner->annex, "preempted", opening->preempted);
	if (machine_state(spanner, track->machine)->has_wakeups && ending == ENDS_CLOSED) {
		if (opening->preempted)
			wakeup_add_fields(&spanner->annex, &span, NULL);
		else
			add_wakeup(spanner, &span, track->wakeup);
	}
	span_end(spanner, &span, ending, NULL);
	track_remove(track, track->open.count - 1);
}

void waits_end(struct spanner *spanner, struct track *track, enum ending ending)
{
	/* If no thread was ever seen to come back, that says nothing about this one. */
	bool is_kept = ending == ENDS_UNCLOSED && spanner->plan->keeps_unclosed &&
		       (spanner->switched_in || spanner->has_switch_records);

	while (last_switch(track)) {
		if (is_kept) {
			end_wait(spanner, track, machine_state(spanner, track->machine)->now,
				 ending);
			continue;
		}
		spanner->counts.unclosed++;
		track_remove(track, track->open.count - 1);
	}
}

/* Switches that have no sample belong with those that have one, or else to an event of ours. */
static struct event *switch_event(struct spanner *spanner, struct machine *machine)
{
	struct event **known = &machine_state(spanner, machine)->switch_event;
	const char *name = "context-switches";
	uint8_t attr[PERF_ATTR_SIZE_VER0] = {};

	if (*known)
		return *known;
	vector_for_each(event, &spanner->model->events)
		if (span_role_of(&spanner->plan->roles, spanner->model, *event).kind ==
		    ROLE_SWITCH_OUT)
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

/* A switch out that no sample tells of. */
static void open_unsampled(struct spanner *spanner, struct track *track, const struct record *like,
			   struct thread *thread)
{
	struct record sample = { .type = RECORD_SAMPLE,
				 .has_time = true,
				 .has_cpu = like->has_cpu,
				 .cpu = like->cpu,
				 .time = like->time,
				 .machine = like->machine,
				 .thread = thread,
				 .event = switch_event(spanner, like->machine) };

	track_open(spanner, track, &sample, (struct opening){});
}

/* Tracepoints give no process ID, so this is a search. It is mostly for a new thread. */
static struct thread *thread_of(const struct model *model, const struct track *track)
{
	for (uint32_t row = model->threads.all.count; row; row--) {
		struct thread *thread = model->threads.all.rows[row].thread;

		if (thread->tid == track->tid && thread->machine == track->machine)
			return thread;
	}
	return NULL;
}

static void switch_in(struct spanner *spanner, struct track *track, const struct record *record)
{
	/* A thread's first time on a CPU ends a wait that is known only from its wake-up on. */
	if (!last_switch(track) && !track->has_switched && track->wakeup) {
		struct thread *thread = thread_of(spanner->model, track);

		if (thread)
			open_unsampled(spanner, track, track->wakeup, thread);
	}
	spanner->counts.unopened += track->has_switched && !last_switch(track);
	for (; last_switch(track); spanner->switched_in = true)
		end_wait(spanner, track, record->time, ENDS_CLOSED);
	free(TAKE(track->wakeup));
}

static void switch_out(struct spanner *spanner, struct track *track, const struct record *record)
{
	if (last_switch(track) && last_switch(track)->confirmed)
		waits_end(spanner, track, ENDS_UNKNOWN);
	if (!last_switch(track))
		open_unsampled(spanner, track, record, record->thread);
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

/*
 * Inside a PID namespace, a tracepoint's fields have other thread IDs than its sample. Both name
 * the running thread, which shows how one ID stands for the other.
 */
static void learn_kernel_id(struct spanner *spanner, const struct record *record,
			    const struct span_role *role)
{
	uint64_t id;

	if (record->thread->tid < 0 || !read_number(record, role->running, &id) ||
	    (int32_t)id == record->thread->tid)
		return;
	machine_state(spanner, record->machine)->is_in_namespace = true;
	if (!record->thread->tid)
		return;

	struct track_key key = { record->machine->id, (int32_t)id };
	uint32_t row = table_intern(&spanner->kernel_ids, &key);

	spanner->kernel_ids.rows[row].tid = record->thread->tid;
}

/* NULL if it is not known which thread that is. */
static struct track *track_named(struct spanner *spanner, const struct record *record,
				 const struct event_field *field)
{
	uint64_t id;

	if (!read_number(record, field, &id))
		return NULL;

	struct track_key key = { record->machine->id, (int32_t)id };

	if (!machine_state(spanner, record->machine)->is_in_namespace)
		return track_of(spanner, record->machine, key.tid);

	uint32_t row = table_find(&spanner->kernel_ids, &key);

	return row ? track_of(spanner, record->machine, spanner->kernel_ids.rows[row].tid) : NULL;
}

/* Two events may tell of one switch, but no event tells of it twice. */
static bool holds_earlier_switch(const struct track *track, const struct event *event)
{
	for (size_t i = track->open.count; i-- && !track->open.items[i].call;)
		if (track->open.items[i].confirmed || track->open.items[i].record->event == event)
			return true;
	return false;
}

static void open_sampled(struct spanner *spanner, const struct record *record,
			 const struct span_role *role)
{
	/* Late in its exit, a thread has no ID but the one in the tracepoint. */
	bool is_leaving = record->thread->tid < 0;
	struct track *track = is_leaving ? track_named(spanner, record, role->running) :
					   track_of(spanner, record->machine, record->thread->tid);
	struct record sample = *record;
	uint64_t state = 0;
	bool has_state = read_number(record, role->outcome, &state);

	if (!track)
		return;
	if (holds_earlier_switch(track, record->event))
		waits_end(spanner, track, ENDS_UNKNOWN);
	if (is_leaving)
		sample.thread = spanner->has_switch_records ? NULL :
							      thread_of(spanner->model, track);
	if (track->tid <= 0 || !sample.thread || (state & STATE_DEAD))
		return;
	track_open(spanner, track, &sample,
		   (struct opening){ .preempted = has_state && !(state & STATE_ASLEEP) });
	spanner->switched_out = true;
}

void waits_add_switch_sample(struct spanner *spanner, const struct record *record,
			     const struct span_role *role)
{
	open_sampled(spanner, record, role);
	learn_kernel_id(spanner, record, role);

	struct track *next = spanner->has_switch_records ?
				     NULL :
				     track_named(spanner, record, role->other);

	if (next)
		switch_in(spanner, next, record);
}

/* Of sched_waking and sched_wakeup, the first is the one that runs in the waker. */
void waits_add_wakeup(struct spanner *spanner, const struct record *record,
		      const struct span_role *role)
{
	learn_kernel_id(spanner, record, role);

	struct track *track = track_named(spanner, record, role->other);

	if (!track || (track->wakeup && last_switch(track) &&
		       track->wakeup->time >= last_switch(track)->record->time))
		return;
	free(track->wakeup);
	track->wakeup = record_clone(record);
}

void waits_add_switch(struct spanner *spanner, const struct record *record)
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
