/* Follows threads, pairs their calls, and hands the other records to waits.c and keyed.c. */
#include "lib/span/mend.h"
#include "lib/span/state.h"

#define OPEN_MAX 65536 /* in one thread; a return probe may never fire */
#define EVENT_CONTEXT_SWITCH BIT(26)

void span_plan_deinit(struct span_plan *plan)
{
	span_roles_deinit(&plan->roles);
	field_deinit(&plan->opening_key);
	field_deinit(&plan->closing_key);
}

struct spanner *spanner_create(struct model *model, struct span_plan *plan, span_writer *write,
			       void *context)
{
	struct spanner *spanner = xnew(struct spanner);

	*spanner = (struct spanner){ model,
				     plan,
				     write,
				     context,
				     .keyed = plan->roles.pairs_by_key ? keyed_create() : NULL,
				     .annex.model = model,
				     .call_annex.model = model,
				     .inner_annex.model = model };
	return spanner;
}

/* ---- Spans ---- */

void spanner_write(struct spanner *spanner, struct record *record)
{
	record->late = record->time < spanner->latest;
	spanner->latest = max(spanner->latest, record->time);
	spanner->write(spanner->context, record);
}

struct record span_begin(struct spanner *spanner, const struct record *opening, uint64_t end)
{
	struct record span = *opening;

	span.sample.fields |= BIT(SAMPLE_PERIOD);
	span.sample.period = end - min(end, opening->time);
	annex_begin(&spanner->annex);
	annex_add_number(&spanner->annex, SPAN_DURATION, FIELD_UNSIGNED, span.sample.period);
	return span;
}

void span_end(struct spanner *spanner, struct record *span, enum ending ending,
	      struct enclosure *enclosure)
{
	const struct span_plan *plan = spanner->plan;
	bool is_wanted = ending != ENDS_CLOSED || !plan->drops_closed;

	spanner->counts.spans++;
	if (plan->keeps_unclosed)
		annex_add_flag(&spanner->annex, "unclosed", ending != ENDS_CLOSED);
	annex_attach(&spanner->annex, span);
	if (enclosure)
		enclosure_close(spanner, enclosure, is_wanted ? span : NULL);
	else if (plan->keeps_inside)
		enclosures_hold(spanner, span);
	else if (is_wanted)
		spanner_write(spanner, span);
}

void span_give_up(struct spanner *spanner, const struct opening *opening, enum ending ending)
{
	if (ending == ENDS_UNKNOWN || !spanner->plan->keeps_unclosed) {
		spanner->counts.unclosed++;
		enclosure_close(spanner, opening->enclosure, NULL);
		return;
	}

	struct record span = span_begin(spanner, opening->record,
					machine_state(spanner, opening->record->machine)->now);

	span_end(spanner, &span, ending, opening->enclosure);
}

/* ---- Threads ---- */

struct track *track_of(struct spanner *spanner, const struct machine *machine, int32_t tid)
{
	struct track_key key = { machine->id, tid };
	uint32_t row = table_intern(&spanner->tracks, &key);
	struct track **track = &spanner->tracks.rows[row].track;

	if (unlikely(!*track)) {
		*track = xnew(struct track);
		(*track)->machine = machine;
		(*track)->tid = tid;
		TAILQ_INIT(&(*track)->enclosures);
	}
	return *track;
}

void track_remove(struct track *track, size_t index)
{
	struct opening *opening = &track->open.items[index];

	free(opening->record);
	memmove(opening, opening + 1, (--track->open.count - index) * sizeof(*opening));
}

/* The innermost ends first, so that it falls inside the others. */
static void end_track(struct spanner *spanner, struct track *track, enum ending ending)
{
	waits_end(spanner, track, ending);
	for (; track->open.count; track_remove(track, track->open.count - 1))
		span_give_up(spanner, &vector_last(&track->open),
			     spanner->keyed ? ENDS_UNKNOWN : ending);
	vector_deinit(&track->open);
	free(TAKE(track->wakeup));
	track->has_switched = false;
}

void track_open(struct spanner *spanner, struct track *track, const struct record *record,
		struct opening opening)
{
	if (track->open.count == OPEN_MAX)
		end_track(spanner, track, ENDS_UNKNOWN);
	opening.record = record_clone(record);
	vector_push(&track->open, opening);
}

static int by_thread(const void *a, const void *b)
{
	const struct track_key *left = a, *right = b;

	return compare(left->machine, right->machine) ?: compare(left->tid, right->tid);
}

/* `host` is NULL for all machines. What is written is sorted, since resets reorder the table. */
static void end_all(struct spanner *spanner, const struct machine *host, enum ending ending)
{
	VECTOR(struct track_row) rows = {};

	for (uint32_t row = 1; row <= spanner->tracks.count; row++)
		if (machine_is_among(spanner->tracks.rows[row].track->machine, host))
			vector_push(&rows, spanner->tracks.rows[row]);
	if (ending == ENDS_UNCLOSED)
		vector_sort(&rows, by_thread);
	vector_for_each(row, &rows)
		end_track(spanner, row->track, ending);
	vector_deinit(&rows);
	if (spanner->keyed)
		keyed_end(spanner, host, ending);
}

/* Nothing may be open. */
static void forget_tracks(struct spanner *spanner)
{
	for (uint32_t row = 1; row <= spanner->tracks.count; row++)
		free(spanner->tracks.rows[row].track);
	table_deinit(&spanner->tracks);
	table_deinit(&spanner->kernel_ids);
}

/* ---- Calls ---- */

/* To keyed.c, a call is its entry as of its return, with what it returned and how long it took. */
static void pass_on_call(struct spanner *spanner, const struct record *entry,
			 const struct record *exit, const struct event_field *returned)
{
	struct span_role role = span_role_of(&spanner->plan->roles, spanner->model, entry->event);
	struct annex *annex = &spanner->call_annex;
	struct record call = *entry;

	if (!role.opens_by_key && !role.closes_by_key)
		return;
	call.time = exit->time;
	annex_begin(annex);
	annex_add_number(annex, "call_ns", FIELD_UNSIGNED,
			 exit->time - min(exit->time, entry->time));
	if (returned)
		annex_add_copy(annex, "", SPAN_RETURN_VALUE, exit, returned);
	annex_attach(annex, &call);
	keyed_add(spanner, &call, &role, true);
}

static void end_call(struct spanner *spanner, const struct opening *entry,
		     const struct record *exit, const struct event_field *returned)
{
	struct record span = span_begin(spanner, entry->record, exit->time);

	if (returned)
		annex_add_copy(&spanner->annex, "", SPAN_RETURN_VALUE, exit, returned);
	span_end(spanner, &span, ENDS_CLOSED, entry->enclosure);
}

static void close_call(struct spanner *spanner, struct track *track, const struct record *exit,
		       const struct span_role *role)
{
	for (size_t i = track->open.count; i--;) {
		if (track->open.items[i].call != role->call)
			continue;
		if (spanner->keyed)
			pass_on_call(spanner, track->open.items[i].record, exit, role->outcome);
		else
			end_call(spanner, &track->open.items[i], exit, role->outcome);
		track_remove(track, i);
		return;
	}
	spanner->counts.unopened++;
}

static void add_call(struct spanner *spanner, const struct record *record,
		     const struct span_role *role)
{
	struct track *track = track_of(spanner, record->machine, record->thread->tid);

	/* The thread runs, so it came back unseen. */
	waits_end(spanner, track, ENDS_UNKNOWN);
	if (role->kind == ROLE_EXIT)
		close_call(spanner, track, record, role);
	else
		track_open(spanner, track, record,
			   (struct opening){
				   .call = role->call,
				   .is_probed = role->is_probed,
				   .enclosure = spanner->keyed ?
							NULL :
							enclosure_open(spanner, record, role) });
}

/* ---- Records ---- */

static void add_sample(struct spanner *spanner, const struct record *record)
{
	struct span_role role = span_role_of(&spanner->plan->roles, spanner->model, record->event);
	bool is_keyed = role.opens_by_key || role.closes_by_key;

	if (!record->thread || !record->has_time) {
		if (role.kind == ROLE_EXIT || role.closes_by_key)
			spanner->counts.unopened++;
		else if (role.kind == ROLE_ENTRY || role.kind == ROLE_SWITCH_OUT || is_keyed)
			spanner->counts.unclosed++;
		return;
	}
	if (is_keyed)
		keyed_add(spanner, record, &role, false);
	switch (role.kind) {
	case ROLE_ENTRY:
	case ROLE_EXIT:
		if (!spanner->plan->drops_calls)
			add_call(spanner, record, &role);
		break;
	case ROLE_SWITCH_OUT:
		if (!spanner->plan->drops_waits)
			waits_add_switch_sample(spanner, record, &role);
		break;
	case ROLE_WAKEUP: waits_add_wakeup(spanner, record, &role); break;
	default:
		if (spanner->plan->keeps_inside && !is_keyed)
			enclosures_hold(spanner, record);
	}
}

/* The entry of the thread's newest call that a return probe watches, or NULL. */
static const struct record *probed_call_of(struct spanner *spanner, const struct record *record)
{
	const struct track *track = track_of(spanner, record->machine, record->thread->tid);

	for (size_t i = track->open.count; i--;)
		if (track->open.items[i].is_probed)
			return track->open.items[i].record;
	return NULL;
}

static void mend_and_add_sample(struct spanner *spanner, const struct record *record)
{
	const struct record *entry = record->thread && stack_needs_mending(spanner->model,
									   &record->sample) ?
					     probed_call_of(spanner, record) :
					     NULL;

	if (likely(!entry)) {
		add_sample(spanner, record);
		return;
	}

	struct record mended = *record;

	stack_mend(spanner->model, &spanner->builder, &mended.sample, &entry->sample);
	add_sample(spanner, &mended);
}

static void add_event(struct spanner *spanner, const struct event *event)
{
	spanner->has_switch_records |= (event->attr.flags & EVENT_CONTEXT_SWITCH) != 0;
	if (event_is_wakeup(event))
		spanner->counts.has_wakeups = machine_state(spanner, event->machine)->has_wakeups =
			true;
}

/* Threads come and go without end, and most tracks soon hold nothing. */
static void drop_idle_tracks(struct spanner *spanner)
{
	typeof(spanner->tracks) old = spanner->tracks;

	spanner->tracks.table = (struct table){};
	for (uint32_t i = 1; i <= old.count; i++) {
		struct track *track = old.rows[i].track;

		if (track->open.count || track->has_switched || track->wakeup ||
		    !TAILQ_EMPTY(&track->enclosures)) {
			uint32_t row = table_intern(&spanner->tracks, &old.rows[i].key);

			spanner->tracks.rows[row].track = track;
		} else {
			vector_deinit(&track->open);
			free(track);
		}
	}
	table_deinit(&old);
}

static void keep_all(struct spanner *spanner)
{
	drop_idle_tracks(spanner);
	for (uint32_t row = 1; row <= spanner->tracks.count; row++) {
		struct track *track = spanner->tracks.rows[row].track;
		struct enclosure *enclosure;

		vector_for_each(opening, &track->open)
			model_keep(spanner->model, opening->record);
		if (track->wakeup)
			model_keep(spanner->model, track->wakeup);
		TAILQ_FOREACH(enclosure, &track->enclosures, link)
			vector_for_each(sample, &enclosure->held)
				model_keep(spanner->model, *sample);
	}
	if (spanner->keyed)
		keyed_keep(spanner);
}

/* A fork gives the ID to a new thread, so the exit of the old one was missed. */
static void end_thread(struct spanner *spanner, const struct record *record)
{
	struct track *track = track_of(spanner, record->machine, record->task.child->tid);

	waits_end(spanner, track, ENDS_UNKNOWN);
	end_track(spanner, track, record->type == RECORD_EXIT ? ENDS_UNCLOSED : ENDS_UNKNOWN);
}

void spanner_add(struct spanner *spanner, const struct record *record)
{
	if (record->has_time && record->machine) {
		struct machine_state *state = machine_state(spanner, record->machine);

		state->now = max(state->now, record->time);
	}
	if (record->type != RECORD_SAMPLE && record->type != RECORD_SWITCH && record->has_time)
		spanner->latest = max(spanner->latest, record->time);
	switch (record->type) {
	case RECORD_SAMPLE: mend_and_add_sample(spanner, record); break;
	case RECORD_SWITCH:
		if (!spanner->plan->drops_waits)
			waits_add_switch(spanner, record);
		break;
	case RECORD_RESET: keep_all(spanner); break;
	case RECORD_EVENT: add_event(spanner, record->event); break;
	case RECORD_FORK:
	case RECORD_EXIT: end_thread(spanner, record); break;
	case RECORD_MACHINE_END: end_all(spanner, record->machine, ENDS_UNCLOSED); break;
	/* What was lost may have closed anything, and a wrong pair looks like a slow call. */
	case RECORD_LOST:
		if (record_is_loss(record))
			end_all(spanner, machine_host(record->machine), ENDS_UNKNOWN);
		break;
	case RECORD_SEGMENT:
		end_all(spanner, NULL, ENDS_UNCLOSED);
		forget_tracks(spanner);
		spanner->latest = 0;
		spanner->has_switch_records = false;
		break;
	default: break;
	}
}

struct error *spanner_finish(struct spanner *spanner, struct span_counts *counts)
{
	struct span_plan *plan = spanner->plan;

	TRY(span_roles_check(&plan->roles, spanner->model));
	if (spanner->keyed) {
		TRY(error_wrap(field_check_known(&plan->opening_key, spanner->model), "--key"));
		TRY(error_wrap(field_check_known(&plan->closing_key, spanner->model), "--key"));
	}
	end_all(spanner, NULL, ENDS_UNCLOSED);
	*counts = spanner->counts;
	counts->lacks_switch_ins = spanner->switched_out && !spanner->switched_in;
	return NULL;
}

void spanner_destroy(struct spanner *spanner)
{
	end_all(spanner, NULL, ENDS_UNKNOWN);
	forget_tracks(spanner);
	memo_deinit(&spanner->machines);
	if (spanner->keyed)
		keyed_destroy(spanner->keyed);
	annex_deinit(&spanner->annex);
	annex_deinit(&spanner->call_annex);
	annex_deinit(&spanner->inner_annex);
	stack_builder_deinit(&spanner->builder);
	free(spanner);
}
