/* The history of address spaces and of who ran where. */
#include "lib/hwtrace/history.h"

#include <linux/perf_event.h>

#include "lib/base/cursor.h"

#define LATER_VIEWS_MAX 4
#define TID_UNKNOWN (-1)

static const struct view nowhere;

void history_deinit(struct history *history)
{
	for (uint32_t row = 1; row <= history->owners.count; row++) {
		vector_for_each(view, &history->owners.rows[row].views) {
			space_deinit(&(*view)->space);
			free(*view);
		}
		vector_deinit(&history->owners.rows[row].views);
	}
	for (uint32_t row = 1; row <= history->schedules.count; row++)
		vector_deinit(&history->schedules.rows[row].turns);
	vector_for_each(poke, &history->pokes) {
		bytes_free(poke->before);
		bytes_free(poke->after);
	}
	table_deinit(&history->owners);
	table_deinit(&history->members);
	table_deinit(&history->schedules);
	vector_deinit(&history->pokes);
}

/* Starts a view that is empty, or else a copy of `from`. */
static struct view *add_view(struct history *history, struct owner_key key, uint64_t time,
			     const struct view *from)
{
	uint32_t row = table_intern(&history->owners, &key);
	struct owner *owner = &history->owners.rows[row];
	struct view *view = xnew(struct view);

	view->id = view->image = ++history->view_count;
	if (owner->views.count) {
		view->earlier = vector_last(&owner->views);
		view->earlier->later = view;
		view->since = max(time, view->earlier->since);
	}
	if (from)
		space_copy(&view->space, &from->space);
	if (from && from == view->earlier)
		view->image = from->image;
	vector_push(&owner->views, view);
	return view;
}

static struct view *latest_view(struct history *history, struct owner_key key)
{
	uint32_t row = table_find(&history->owners, &key);

	return row ? vector_last(&history->owners.rows[row].views) :
		     add_view(history, key, 0, NULL);
}

static bool replaces_code(const struct space *space, const struct mapping *new)
{
	for (const struct mapping *old = space_next(space, new->start);
	     old && old->start < new->end; old = space_next(space, old->end))
		if (old->executable && (old->object != new->object ||
					mapping_offset(old, 0) != mapping_offset(new, 0)))
			return true;
	return false;
}

static void add_mapping(struct history *history, const struct record *record)
{
	const struct record_mmap *mmap = &record->mmap;
	enum cpu_mode mode = mode_is_kernel(record_mode(record)) ? record_mode(record) : MODE_USER;
	struct owner_key key = { mode, mode == MODE_KERNEL ? 0 : mmap->owner->pid };
	struct view *view = latest_view(history, key);
	/* The model has just made a mapping of the record. */
	const struct space *space = mode == MODE_USER ? thread_space(mmap->owner) :
							&mmap->object->identity.machine->kernel;
	const struct mapping *mapping = space_find(space, mmap->start);

	if (!mapping)
		return;
	if (mode == MODE_KERNEL && mmap->start && mmap->start <= UINT32_MAX &&
	    (!history->kernel_start || mmap->start < history->kernel_start))
		history->kernel_start = mmap->start;
	if (replaces_code(&view->space, mapping))
		view = add_view(history, key, record->time, view);
	space_map(&view->space, mapping);
}

static void add_fork(struct history *history, const struct record *record)
{
	int32_t child = record->task.child->pid, parent = record->task.parent->pid;

	if (child != parent && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
		add_view(history, (struct owner_key){ MODE_USER, child }, record->time,
			 latest_view(history, (struct owner_key){ MODE_USER, parent }));
}

static void add_poke(struct history *history, const struct record *record)
{
	const struct record_text_poke *poke = &record->text_poke;
	struct owner_key kernel = { MODE_KERNEL };

	add_view(history, kernel, record->time, latest_view(history, kernel));
	vector_push(&history->pokes,
		    (struct poke){ poke->address, record->time, bytes_clone(poke->before),
				   bytes_clone(poke->after) });
	history->longest_poke = max(history->longest_poke,
				    max(poke->before.size, poke->after.size));
}

static void add_member(struct history *history, int32_t pid, int32_t tid)
{
	if (pid == -1)
		return;

	uint32_t row = table_intern(&history->members, &tid);

	history->members.rows[row].pid = pid;
}

/* Tracing starts before the switch-in is recorded, so a turn counts from the last switch-out. */
static void add_turn(struct history *history, const struct record *record, int32_t tid)
{
	if (!record->has_cpu)
		return;

	uint32_t row = table_intern(&history->schedules, &record->cpu);
	struct schedule *schedule = &history->schedules.rows[row];
	struct turn *last = schedule->turns.count ? &vector_last(&schedule->turns) : NULL;

	if (last && last->tid == TID_UNKNOWN)
		last->tid = tid;
	else if (!last || last->tid != tid)
		vector_push(&schedule->turns,
			    (struct turn){ last ? max(record->time, last->since) : 0, tid });
}

static void add_switch(struct history *history, const struct record *record)
{
	const struct thread *other = record->context_switch.other;

	if (record->thread)
		add_turn(history, record, record->thread->tid);
	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		return;
	add_turn(history, record, other ? other->tid : TID_UNKNOWN);
	if (other)
		add_member(history, other->pid, other->tid);
}

/* Kernels before 4.3 have no switch records, and perf records this tracepoint instead. */
static void add_sched_switch(struct history *history, const struct record *record)
{
	const struct event_field *field = strcmp(record->event->name, "sched:sched_switch") ?
						  NULL :
						  event_find_field(record->event, "next_pid");
	struct field_value value;

	if (field && event_read_field(record->event, field, &record->sample, &value))
		add_turn(history, record, (int32_t)value.number);
}

static void add_trace_start(struct history *history, const struct record *record)
{
	struct cursor body = cursor_over(record->perf.body, 0, record->machine->big_endian);
	int32_t pid = (int32_t)cursor_u32(&body), tid = (int32_t)cursor_u32(&body);

	add_member(history, pid, tid);
	add_turn(history, record, tid);
}

void history_add(struct history *history, const struct record *record)
{
	if (record->thread)
		add_member(history, record->thread->pid, record->thread->tid);

	switch (record->type) {
	case RECORD_MMAP:
		add_member(history, record->mmap.owner->pid, record->mmap.owner->tid);
		add_mapping(history, record);
		break;
	case RECORD_COMM:
		add_member(history, record->comm.owner->pid, record->comm.owner->tid);
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			add_view(history, (struct owner_key){ MODE_USER, record->comm.owner->pid },
				 record->time, NULL);
		break;
	case RECORD_FORK:
		add_member(history, record->task.child->pid, record->task.child->tid);
		add_fork(history, record);
		break;
	case RECORD_TEXT_POKE: add_poke(history, record); break;
	case RECORD_SWITCH: add_switch(history, record); break;
	case RECORD_SAMPLE: add_sched_switch(history, record); break;
	case RECORD_PERF:
		if (record->perf.kind == PERF_RECORD_ITRACE_START)
			add_trace_start(history, record);
		break;
	default: break;
	}
}

static int compare_pokes(const void *first, const void *second)
{
	const struct poke *a = first, *b = second;

	return a->address != b->address ? compare(a->address, b->address) :
					  compare(a->time, b->time);
}

void history_finish(struct history *history)
{
	vector_sort(&history->pokes, compare_pokes);
	if (!history->kernel_start)
		history->kernel_start = BIT(63);
	/* Trace after the last switch-out is still that thread's, on a clock that is ahead. */
	for (uint32_t row = 1; row <= history->schedules.count; row++) {
		struct schedule *schedule = &history->schedules.rows[row];

		if (schedule->turns.count > 1 && vector_last(&schedule->turns).tid == TID_UNKNOWN)
			schedule->turns.count--;
	}
}

/* A search changes no table, but shares its code with the one that adds. */
#define find_row(table, key) table_find(&((struct history *)history)->table, key)

static const struct view *view_at(const struct history *history, struct owner_key key,
				  uint64_t time, uint64_t *until)
{
	uint32_t row = find_row(owners, &key);

	if (!row)
		return &nowhere;

	const struct owner *owner = &history->owners.rows[row];
	const struct view *view =
		owner->views.items[vector_count_up_to(&owner->views, ->since, time) - 1];

	if (view->later)
		*until = min(*until, view->later->since);
	return view;
}

static int32_t tid_at(const struct history *history, int32_t cpu, uint64_t time, uint64_t *until)
{
	uint32_t row = find_row(schedules, &cpu);

	if (!row)
		return TID_UNKNOWN;

	const struct schedule *schedule = &history->schedules.rows[row];
	size_t count = vector_count_up_to(&schedule->turns, .since, time);

	if (count < schedule->turns.count)
		*until = schedule->turns.items[count].since;
	return schedule->turns.items[count - 1].tid;
}

void history_locate(const struct history *history, struct context *context)
{
	uint64_t time = context->time ? context->time : UINT64_MAX, *until = &context->until;

	*until = UINT64_MAX;
	if (context->tid == TID_UNKNOWN)
		context->tid = tid_at(history, context->cpu, time, until);

	uint32_t row = find_row(members, &context->tid);

	context->pid = row ? history->members.rows[row].pid : context->tid;

	const struct view *user = view_at(history, (struct owner_key){ MODE_USER, context->pid },
					  time, until);
	const struct view *kernel = view_at(history, (struct owner_key){ MODE_KERNEL }, time,
					    until);

	context->image = user->image;
	if (context->in_guest && history->has_guest_code) {
		kernel = user;
	} else if (context->in_guest) {
		user = &nowhere;
		kernel = view_at(history, (struct owner_key){ MODE_GUEST_KERNEL, context->pid },
				 time, until);
		if (kernel == &nowhere)
			kernel = view_at(history, (struct owner_key){ MODE_GUEST_KERNEL }, time,
					 until);
	}
	context->kernel_start = history->kernel_start;
	context->views[0] = user;
	context->views[1] = kernel;
	for (size_t i = 0; i < ARRAY_SIZE(context->views); i++)
		context->stamps[i] = context->views[i]->id << 1 | context->in_guest;
}

const struct mapping *view_find(const struct view *view, uint64_t address)
{
	const struct view *earlier = view->earlier;

	for (int i = 0; view && i <= LATER_VIEWS_MAX; i++, view = view->later) {
		const struct mapping *mapping = space_find(&view->space, address);

		if (mapping)
			return mapping;
	}
	return earlier ? space_find(&earlier->space, address) : NULL;
}
