/* Threads and processes. */
#include "lib/model/thread.h"

#include <stdio.h>

/* A thread is still sampled after its exit record, so the latest to exit survive a sweep. */
#define RECENT_EXITS 1024

static void thread_destroy(struct thread *thread)
{
	space_deinit(&thread->space);
	free(thread->jitdump);
	free(thread);
}

void threads_deinit(struct threads *threads)
{
	for (thread_id id = 1; id <= threads->all.count; id++)
		thread_destroy(threads->all.rows[id].thread);
	table_deinit(&threads->all);
}

static void start_afresh(struct threads *threads, struct thread *thread)
{
	thread->serial = thread->comm_stamp = ++threads->serials;
	thread->exit_number = 0;
	free(TAKE(thread->jitdump));
	thread->has_comm = !thread->pid && !thread->tid;
	if (thread->has_comm)
		snprintf(thread->comm, sizeof(thread->comm), "swapper");
	else
		snprintf(thread->comm, sizeof(thread->comm), ":%d", thread->tid);
}

struct thread *threads_look_up(struct threads *threads, struct machine *machine, int32_t pid,
			       int32_t tid)
{
	struct thread_key key = { .machine = machine->id, .pid = pid, .tid = tid };
	thread_id id = table_intern(&threads->all, &key);
	struct thread *thread = threads->all.rows[id].thread;

	if (thread)
		return thread;
	thread = threads->all.rows[id].thread = xnew(struct thread);
	*thread = (struct thread){ .id = id, .machine = machine, .pid = pid, .tid = tid };
	start_afresh(threads, thread);
	thread->leader = pid == tid ? thread : threads_get(threads, machine, pid, pid);
	return thread;
}

void threads_set_comm(struct threads *threads, struct thread *thread, struct bytes comm)
{
	snprintf(thread->comm, sizeof(thread->comm), "%.*s", BYTES_ARG(comm));
	thread->has_comm = true;
	thread->comm_stamp = ++threads->serials;
}

void threads_fork(struct threads *threads, struct thread *child, const struct thread *parent)
{
	if (child == parent)
		return;
	start_afresh(threads, child);
	if (parent->has_comm) {
		memcpy(child->comm, parent->comm, sizeof(child->comm));
		child->has_comm = true;
		child->comm_stamp = parent->comm_stamp;
	}
}

void threads_exit(struct threads *threads, struct thread *thread)
{
	if (!thread->exit_number)
		thread->exit_number = ++threads->exits;
}

void threads_sweep(struct threads *threads)
{
	typeof(threads->all) old = threads->all;

	for (thread_id id = 1; id <= old.count; id++) {
		struct thread *thread = old.rows[id].thread;
		bool may_run = !thread->exit_number ||
			       threads->exits - thread->exit_number < RECENT_EXITS;

		if (thread->kept || (may_run && !machine_has_ended(thread->machine)))
			thread->kept = thread->leader->kept = machine_host(thread->machine)->kept =
				true;
	}
	threads->latest = NULL;
	threads->all.table = (struct table){};
	for (thread_id id = 1; id <= old.count; id++) {
		struct thread *thread = old.rows[id].thread;

		if (!thread->kept) {
			thread_destroy(thread);
			continue;
		}
		thread->kept = false;
		thread->id = table_intern(&threads->all, &old.rows[id].key);
		threads->all.rows[thread->id].thread = thread;
	}
	table_deinit(&old);
	threads->exits_at_sweep = threads->exits;
}
