/* Finds the processes that a recording misses. */
#include "lib/record/gaps.h"

#include "lib/record/process.h"

static void note_family(struct gaps *gaps, const struct target *target)
{
	AUTO_NUMBERS struct number_list pids = target_processes(target);

	process_add_descendants(&pids);
	vector_for_each(pid, &pids)
		vector_push(&gaps->family, (struct gaps_process){ *pid, process_cpu_time(*pid) });
}

void gaps_start(struct gaps *gaps, const struct recorder *recorder, const char *program)
{
	const struct target *target = recorder->target;

	*gaps = (struct gaps){ .recorder = recorder };
	if (target->is_system_wide)
		return;
	gaps->program = target->starts_at_exec ? program : NULL;
	vector_for_each(counter, &recorder->counters)
		gaps->watches_forks |= !counter->is_cpu_wide && !counter->attr.inherit;
	if (!target->starts_at_exec && !target->has_descendants)
		note_family(gaps, target);
}

void gaps_deinit(struct gaps *gaps)
{
	vector_deinit(&gaps->family);
	number_list_deinit(&gaps->unmapped);
}

/* False if the process had mapped something since its exec. */
static bool forget_exec(struct gaps *gaps, int pid)
{
	vector_for_each(each, &gaps->unmapped) {
		if (*each == pid) {
			*each = vector_pop(&gaps->unmapped);
			return true;
		}
	}
	return false;
}

/* When the kernel takes a process's events away, it reports an exec and at once an exit. */
static void warn_of_protection(const struct gaps *gaps, const struct thread *thread)
{
	AUTO_FREE char *link = xasprintf("/proc/%d/exe", thread->pid);
	AUTO_FREE char *running = process_numbers_are_ours() ? realpath(link, NULL) : NULL;
	const char *path = gaps->program ?: running;
	const char *why = path ? program_why_protected(path) : NULL;

	notices_raise(gaps->recorder->notices, NOTICE_MISSED_PROCESS, why ? path : thread->comm,
		      "it %s, so the kernel did not let it be recorded; as root, use -a, or -p "
		      "once it runs",
		      why ?: "is setuid, setgid or not readable");
}

static void warn_of_forks(struct gaps *gaps)
{
	notices_raise(gaps->recorder->notices, NOTICE_MISSED_PROCESS, "new threads and processes",
		      "they were not recorded: %s",
		      gaps->recorder->target->is_per_thread ?
			      "--per-thread takes only those that exist at the start" :
			      "before Linux 6.12, :S needs -a to follow them");
	gaps->watches_forks = false;
}

void gaps_see(struct gaps *gaps, const struct record *record)
{
	if (gaps->recorder->target->is_system_wide)
		return;
	switch (record->type) {
	case RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			vector_push(&gaps->unmapped, record->comm.owner->pid);
		break;
	case RECORD_MMAP:
		if (forget_exec(gaps, record->mmap.owner->pid))
			gaps->program = NULL;
		break;
	case RECORD_EXIT:
		if (forget_exec(gaps, record->task.child->pid))
			warn_of_protection(gaps, record->task.child);
		break;
	case RECORD_FORK:
		if (gaps->watches_forks)
			warn_of_forks(gaps);
		break;
	case RECORD_LOST: /* perhaps the mappings */
		gaps->unmapped.count = 0;
		gaps->program = NULL;
		break;
	default: break;
	}
}

/* A server's work is often all in children that it started long ago. */
void gaps_finish(const struct gaps *gaps, bool has_samples)
{
	size_t named = gaps->recorder->target->pids.count;
	uint64_t recorded = 0, left_out = 0;

	for (size_t i = 0; i < gaps->family.count; i++) {
		const struct gaps_process *process = &gaps->family.items[i];
		uint64_t now = process_cpu_time(process->pid);

		*(i < named ? &recorded : &left_out) += now - min(now, process->cpu_time);
	}
	if (gaps->family.count > named && (!has_samples || left_out > recorded))
		notices_raise(gaps->recorder->notices, NOTICE_WARNING, "child processes",
			      "%zu that were already running were not recorded; add --descendants",
			      gaps->family.count - named);
}
