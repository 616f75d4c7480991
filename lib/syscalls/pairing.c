/* Pairs the entries and exits of system calls. */
#include "lib/syscalls/pairing.h"

#include <linux/perf_event.h>

#include "lib/syscalls/descriptors.h"
#include "lib/syscalls/payload.h"

#define GONE_THREADS_MAX 4096

/* How to read the samples of an event. */
struct layout {
	enum { UNSEEN, IS_OTHER, IS_ENTRY, IS_EXIT } role;
	const struct syscall_table *tables[2]; /* native, and 32-bit or NULL */
	const struct event_field *id, *ret, *flags, *copies;
	const struct event_field *args; /* an array; or else a field for each: */
	const struct event_field *parameters[SYSCALL_ARGUMENTS], *strings[SYSCALL_ARGUMENTS];
	bool misses_close;
};

struct caller {
	struct syscall_call call; /* unfinished while it has an entry */
	struct buffer copies;
	struct descriptors *descriptors;
	char comm[COMM_SIZE];
	uint64_t comm_stamp, space_stamp;
	bool looks_compat;
};

struct caller_row {
	struct caller_key {
		uint32_t machine;
		int32_t tid;
	} key;
	struct caller *caller; /* NULL once the thread has gone */
};

struct syscall_pairing {
	const struct model *model;
	syscall_handler *handler;
	void *context;

	MEMO(struct layout) layouts; /* by event */
	VECTOR(struct syscall_table *) tables;
	TABLE(struct caller_row) callers;
	uint32_t latest_row;
	size_t gone;
};

/* ---- Events ---- */

static const struct syscall_table *table_of(struct syscall_pairing *pairing,
					    const struct arch *arch)
{
	vector_for_each(table, &pairing->tables)
		if ((*table)->arch == arch)
			return *table;
	vector_push(&pairing->tables, syscall_table_create(arch));
	return vector_last(&pairing->tables);
}

static bool is_named(const struct event *event, const char *prefix)
{
	return bytes_start_with(bytes_of_string(event->name), prefix);
}

/* The event of one call has a field for each argument, and on newer kernels for its strings. */
static void find_parameters(const struct syscall_pairing *pairing, const struct event *event,
			    struct layout *layout)
{
	const struct event_field *end = event->fields.items + event->fields.count;

	for (size_t i = 0; i < SYSCALL_ARGUMENTS && layout->id + 1 + i < end; i++) {
		AUTO_FREE char *name = xasprintf("__%s_val", layout->id[1 + i].name);

		layout->parameters[i] = &layout->id[1 + i];
		layout->strings[i] = event_find_field(event, name);
	}
	layout->misses_close = true;
	vector_for_each(other, &pairing->model->events)
		layout->misses_close &= strcmp((*other)->name, "syscalls:sys_exit_close") != 0;
}

static struct layout describe(struct syscall_pairing *pairing, const struct event *event)
{
	const struct arch *arch = event->machine->arch;
	bool is_raw = is_named(event, "raw_syscalls:sys_");
	struct layout layout = {
		.role = IS_OTHER,
		.id = is_raw				      ? event_find_field(event, "id") :
		      event_find_field(event, "__syscall_nr") ?:
								event_find_field(event, "nr"),
	};

	if (!layout.id || !(is_raw || is_named(event, "syscalls:sys_")))
		return layout;
	layout.role = strstr(event->name, ":sys_enter") ? IS_ENTRY : IS_EXIT;
	layout.ret = event_find_field(event, "ret");
	layout.tables[0] = table_of(pairing, arch);
	if (!is_raw) {
		find_parameters(pairing, event, &layout);
		return layout;
	}
	layout.tables[1] = arch && arch->compat ? table_of(pairing, arch->compat) : NULL;
	layout.args = event_find_field(event, "args");
	layout.flags = event_find_field(event, "flags");
	layout.copies = event_find_field(event, "copies");
	return layout;
}

static const struct layout *layout_of(struct syscall_pairing *pairing, const struct event *event)
{
	struct layout *layout = memo_at(&pairing->layouts, 1, event->id);

	if (unlikely(layout->role == UNSEEN))
		*layout = describe(pairing, event);
	return layout;
}

bool syscall_pairing_takes(struct syscall_pairing *pairing, const struct event *event)
{
	return layout_of(pairing, event)->role != IS_OTHER;
}

bool syscall_pairing_has_events(struct syscall_pairing *pairing)
{
	vector_for_each(event, &pairing->model->events)
		if (syscall_pairing_takes(pairing, *event))
			return true;
	return false;
}

/* Zeroes if the event lacks the field. */
static ALWAYS_INLINE struct field_value read_field(const struct record *record,
						   const struct event_field *field)
{
	struct field_value value;

	if (!field || !event_read_field(record->event, field, &record->sample, &value))
		return (struct field_value){};
	return value;
}

/* The same for a number. Nearly all are words in the payload's fixed part. */
static ALWAYS_INLINE uint64_t read_number(const struct record *record,
					  const struct event_field *field)
{
	if (!field)
		return 0;
	if (field->place == FIELD_IN_RAW && field->size == 8 && field_is_number(field) &&
	    field->offset + 8ULL <= record->sample.raw.size && !record->event->machine->big_endian)
		return load_le64(record->sample.raw.data + field->offset);
	return read_field(record, field).number;
}

/* ---- Threads ---- */

static struct caller **slot_of(struct syscall_pairing *pairing, const struct thread *thread)
{
	struct caller_key key = { thread->machine->id, thread->tid };
	uint32_t row = pairing->latest_row;

	if (!row || row > pairing->callers.count ||
	    memcmp(&pairing->callers.rows[row].key, &key, sizeof(key)) != 0)
		row = pairing->latest_row = table_intern(&pairing->callers, &key);
	return &pairing->callers.rows[row].caller;
}

/* Takes over a hold on the descriptors. */
static struct caller *add_caller(struct syscall_pairing *pairing, const struct thread *thread,
				 struct descriptors *descriptors)
{
	struct caller *caller = xnew(struct caller);

	caller->descriptors = descriptors;
	caller->comm_stamp = caller->space_stamp = UINT64_MAX;
	return *slot_of(pairing, thread) = caller;
}

static struct descriptors *share_descriptors(struct caller *caller)
{
	caller->descriptors->holders++;
	return caller->descriptors;
}

static struct caller *caller_of(struct syscall_pairing *pairing, const struct thread *thread)
{
	struct caller *caller = *slot_of(pairing, thread);

	if (likely(caller))
		return caller;
	return add_caller(pairing, thread,
			  thread->tid == thread->leader->tid ?
				  descriptors_create(NULL) :
				  share_descriptors(caller_of(pairing, thread->leader)));
}

static void hand_over(struct syscall_pairing *pairing, struct caller *caller)
{
	struct syscall_call *call = &caller->call;

	if (!call->has_entry && !call->has_exit)
		return;
	call->comm = caller->comm;
	call->descriptors = caller->descriptors;
	pairing->handler(pairing->context, call);
}

static void abandon_call(struct syscall_pairing *pairing, struct caller *caller)
{
	hand_over(pairing, caller);
	caller->call.has_entry = false;
}

static void free_caller(struct caller *caller)
{
	if (!caller)
		return;
	descriptors_release(caller->descriptors);
	buffer_deinit(&caller->copies);
	free(caller);
}

/* Rows cannot be taken out of a table, so it is made anew. */
static void drop_gone_rows(struct syscall_pairing *pairing)
{
	typeof(pairing->callers) old = pairing->callers;

	memset(&pairing->callers, 0, sizeof(pairing->callers));
	pairing->gone = 0;
	for (uint32_t row = 1; row <= old.count; row++) {
		if (!old.rows[row].caller)
			continue;

		uint32_t new_row = table_intern(&pairing->callers, &old.rows[row].key);

		pairing->callers.rows[new_row] = old.rows[row];
	}
	table_deinit(&old);
}

static void end_thread(struct syscall_pairing *pairing, const struct thread *thread)
{
	struct caller **slot = slot_of(pairing, thread);

	if (*slot)
		abandon_call(pairing, *slot);
	free_caller(TAKE(*slot));
	if (++pairing->gone > GONE_THREADS_MAX + pairing->callers.count / 2)
		drop_gone_rows(pairing);
}

static void fork_thread(struct syscall_pairing *pairing, const struct record_task *task)
{
	struct caller *parent = caller_of(pairing, task->parent);
	struct descriptors *descriptors = task->child->pid == task->parent->pid ?
						  share_descriptors(parent) :
						  descriptors_create(parent->descriptors);

	end_thread(pairing, task->child);
	add_caller(pairing, task->child, descriptors);
}

static bool is_in_exec(const struct caller *caller)
{
	return caller && caller->call.has_entry && caller->call.syscall->effect == EFFECT_EXEC;
}

/* A thread that calls exec comes out of it with the ID of its process. */
static void follow_exec(struct syscall_pairing *pairing, const struct thread *leader)
{
	if (is_in_exec(*slot_of(pairing, leader)))
		return;
	for (uint32_t row = 1; row <= pairing->callers.count; row++) {
		struct caller_row *other = &pairing->callers.rows[row];

		if (other->key.machine != leader->machine->id || !is_in_exec(other->caller) ||
		    other->caller->call.pid != leader->pid)
			continue;

		struct caller *caller = TAKE(other->caller);

		end_thread(pairing, leader);
		*slot_of(pairing, leader) = caller;
		return;
	}
}

/* ---- Calls ---- */

/* perf does not record which ABI a call used, but a 64-bit process has its vDSO above 4 GiB. */
static bool looks_compat(struct caller *caller, const struct thread *thread)
{
	const struct space *space = thread_space(thread);

	if (unlikely(caller->space_stamp != space->stamp)) {
		caller->space_stamp = space->stamp;
		caller->looks_compat = space_next(space, 0) && !space_next(space, BIT(32));
	}
	return caller->looks_compat;
}

/* Which call a sample is of. */
struct call_identity {
	const struct syscall_table *table;
	const struct syscall *syscall;
	int64_t number;
};

static struct call_identity identify(struct caller *caller, const struct layout *layout,
				     const struct record *record, uint64_t flags)
{
	bool is_compat = layout->tables[1] &&
			 (layout->flags ? flags & PAYLOAD_COMPAT :
					  looks_compat(caller, record->thread));
	const struct syscall_table *table = layout->tables[is_compat];
	int64_t number = (int64_t)read_number(record, layout->id);

	return (struct call_identity){ table, syscall_by_number(table, number), number };
}

/* It sets each member in place, since zeroing and copying the whole costs more than the rest. */
static void begin_call(struct syscall_call *call, struct call_identity identity,
		       const struct record *record)
{
	call->table = identity.table;
	call->syscall = identity.syscall;
	call->number = identity.number;
	call->pid = record->thread->pid;
	call->tid = record->thread->tid;
	call->has_entry = call->has_exit = false;
	call->time = record->time;
	call->duration = 0;
	memset(call->values, 0, sizeof(call->values));
	call->result = 0;
	call->entry_copies = call->exit_copies = (struct bytes){};
	call->big_endian = record->event->machine->big_endian;
}

static void put_string_copy(struct caller *caller, size_t argument, struct bytes text)
{
	uint16_t size = caller->call.big_endian ? htobe16(text.size) : htole16(text.size);
	struct payload_copy head = { .argument = (uint8_t)argument, .size = size };

	buffer_put(&caller->copies, &head, sizeof(head));
	buffer_put_bytes(&caller->copies, text);
}

static void read_arguments(struct caller *caller, const struct layout *layout,
			   const struct record *record)
{
	const struct syscall_signature *signature = caller->call.syscall->signature;
	struct field_value args = read_field(record, layout->args);
	size_t item_size = layout->args ? layout->args->item_size : 0;
	uint64_t registers[SYSCALL_ARGUMENTS] = {};

	caller->copies.size = 0;
	buffer_put_bytes(&caller->copies, read_field(record, layout->copies).bytes);
	for (size_t i = 0;
	     item_size && i < SYSCALL_ARGUMENTS && (i + 1) * item_size <= args.bytes.size; i++)
		registers[i] = item_size == 8 && !args.big_endian ?
				       load_le64(args.bytes.data + 8 * i) :
				       field_item(layout->args, &args, i);
	for (size_t i = 0; !layout->args && i < SYSCALL_ARGUMENTS; i++) {
		struct bytes text = read_field(record, layout->strings[i]).bytes;
		enum syscall_kind kind = signature->parameters[i].kind;

		registers[i] = read_number(record, layout->parameters[i]);
		if (text.size && (kind == KIND_PATH || kind == KIND_STRING))
			put_string_copy(caller, i, text);
	}
	caller->call.entry_copies = buffer_view(&caller->copies);
	syscall_set_values(&caller->call, registers);
}

/* The number is -1 after sigreturn, and that of the new program's ABI after exec. */
static bool ends_call(const struct caller *caller, const struct call_identity *exit, uint64_t time)
{
	return caller->call.has_entry && time >= caller->call.time &&
	       (exit->number == caller->call.number || exit->number == -1 ||
		(is_in_exec(caller) && exit->syscall->effect == EFFECT_EXEC));
}

static void finish_call(struct syscall_pairing *pairing, struct caller *caller,
			const struct layout *layout, const struct record *record, uint64_t flags)
{
	struct syscall_call *call = &caller->call;
	uint64_t result = read_number(record, layout->ret);
	bool is_narrow = call->table->arch && call->table->arch->word_size == 4;

	call->has_exit = true;
	call->duration = record->time - call->time;
	call->exit_copies = read_field(record, layout->copies).bytes;
	call->result = is_narrow ? (int32_t)result : (int64_t)result;
	if (is_narrow && !syscall_errno(call))
		call->result = (uint32_t)result;
	hand_over(pairing, caller);
	if (!layout->misses_close && !(flags & PAYLOAD_MISSES_CLOSE))
		descriptors_apply(caller->descriptors, call);
	call->has_entry = call->has_exit = false;
}

static void add_sample(struct syscall_pairing *pairing, const struct record *record)
{
	const struct layout *layout = layout_of(pairing, record->event);

	if (layout->role == IS_OTHER || !record->thread)
		return;

	struct caller *caller = caller_of(pairing, record->thread);
	uint64_t flags = read_number(record, layout->flags);
	struct call_identity seen = identify(caller, layout, record, flags);

	if (layout->role == IS_ENTRY || !ends_call(caller, &seen, record->time)) {
		abandon_call(pairing, caller);
		begin_call(&caller->call, seen, record);
	}
	if (unlikely(caller->comm_stamp != record->thread->comm_stamp)) {
		caller->comm_stamp = record->thread->comm_stamp;
		memcpy(caller->comm, record->thread->comm, sizeof(caller->comm));
	}
	if (layout->role == IS_EXIT) {
		finish_call(pairing, caller, layout, record, flags);
	} else {
		caller->call.has_entry = true;
		read_arguments(caller, layout, record);
	}
}

static int compare_entries(const void *a, const void *b)
{
	const struct syscall_call *x = &(*(struct caller *const *)a)->call;
	const struct syscall_call *y = &(*(struct caller *const *)b)->call;

	return compare(x->time, y->time) ?: compare(x->tid, y->tid);
}

void syscall_pairing_flush(struct syscall_pairing *pairing)
{
	VECTOR(struct caller *) callers = {};

	for (uint32_t row = 1; row <= pairing->callers.count; row++)
		if (pairing->callers.rows[row].caller)
			vector_push(&callers, pairing->callers.rows[row].caller);
	vector_sort(&callers, compare_entries);
	vector_for_each(caller, &callers)
		abandon_call(pairing, *caller);
	vector_for_each(caller, &callers)
		descriptors_forget((*caller)->descriptors);
	vector_deinit(&callers);
}

static void free_callers(struct syscall_pairing *pairing)
{
	for (uint32_t row = 1; row <= pairing->callers.count; row++)
		free_caller(pairing->callers.rows[row].caller);
	table_deinit(&pairing->callers);
}

void syscall_pairing_add(struct syscall_pairing *pairing, const struct record *record)
{
	switch (record->type) {
	case RECORD_SAMPLE: add_sample(pairing, record); break;
	case RECORD_FORK: fork_thread(pairing, &record->task); break;
	case RECORD_EXIT: end_thread(pairing, record->task.child); break;
	case RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			follow_exec(pairing, record->comm.owner);
		break;
	case RECORD_LOST:
		/* The next exit may be another call's, and any descriptor may have been closed. */
		if (record_is_loss(record))
			syscall_pairing_flush(pairing);
		break;
	case RECORD_SEGMENT:
		syscall_pairing_flush(pairing);
		free_callers(pairing);
		break;
	default: break;
	}
}

struct syscall_pairing *syscall_pairing_create(const struct model *model, syscall_handler *handler,
					       void *context)
{
	struct syscall_pairing *pairing = xnew(struct syscall_pairing);

	*pairing = (struct syscall_pairing){ model, handler, context };
	return pairing;
}

void syscall_pairing_destroy(struct syscall_pairing *pairing)
{
	free_callers(pairing);
	vector_for_each(table, &pairing->tables)
		free(*table);
	vector_deinit(&pairing->tables);
	memo_deinit(&pairing->layouts);
	free(pairing);
}
