/* Replays fork, exec, exit, comm, mmap and ksymbol records into threads and address spaces. */
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "lib/model/model.h"

#define PERF_RECORD_TIME_CONV 79

static bool is_needed(const struct model *model, const struct record *record, enum model_need need)
{
	return !(model->unneeded & need) || machine_host(record->machine)->has_raw_addresses;
}

static void restamp(struct model *model, struct space *space)
{
	space->stamp = ++model->space_stamps;
}

static uint64_t saturating_end(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}

static uint64_t location_offset(const struct record_mmap *mmap)
{
	switch (mmap->object->identity.kind) {
	case OBJECT_FILE: return mmap->offset;
	case OBJECT_VDSO: return 0;
	default: return mmap->start - mmap->object->identity.base;
	}
}

static void note_code_file(struct thread *process, const struct record_mmap *mmap)
{
	mmap->object->is_mapped_shared |= (mmap->flags & MAP_SHARED) != 0;
	if (process->exe_address)
		return;
	process->exe_address = mmap->start;
	process->exe_build_id = mmap->object->identity.build_id;
}

/* Unlike space_find(), this never answers from the image before an exec. */
static const struct mapping *find_current(const struct space *space, uint64_t address)
{
	const struct mapping *mapping = space_next(space, address);

	return mapping && mapping->start <= address ? mapping : NULL;
}

/*
 * Programs move their code to huge pages by putting a copy in its place. Where anonymous memory is
 * such a copy, this makes the mapping the file's. A program is never unloaded, so for that it is
 * certain. A library may have been, unseen, and JIT code may have taken its place.
 */
static void see_through_copy(const struct thread *process, const struct record_mmap *mmap,
			     struct mapping *mapping)
{
	const struct mapping *program = find_current(&process->space, process->exe_address);
	const struct mapping *under = find_current(&process->space, mapping->start);
	bool is_inside = under && mapping->end <= under->end;
	bool is_huge = (mapping->start | mapping->end) % MIB(2) == 0;

	/* /proc lists only what is left of the file, which ends where the copy starts. */
	if (!under && is_huge && mapping->executable)
		under = find_current(&process->space, mapping->start - 1);
	else if (!is_inside)
		return;
	if (!under || !under->executable || under->object->identity.kind != OBJECT_FILE)
		return;
	if (!program || program->object != under->object) {
		if (!is_inside || (!is_huge && mapping->executable && (mmap->prot & PROT_WRITE)))
			return;
		under->object->is_covered |= mapping->executable;
	}
	*mapping = (struct mapping){ under->start, max(under->end, mapping->end), under->offset,
				     under->object, true };
}

static void apply_mmap(struct model *model, const struct record *record)
{
	const struct record_mmap *mmap = &record->mmap;
	struct space *space = mode_is_kernel(record_mode(record)) ?
				      &mmap->object->identity.machine->kernel :
				      thread_space(mmap->owner);
	struct mapping mapping = {
		.start = mmap->start,
		.end = saturating_end(mmap->start, mmap->size),
		.offset = location_offset(mmap),
		.object = mmap->object,
		.executable = mmap->prot & PROT_EXEC,
	};

	/* Without the right to see kernel addresses, perf writes an empty range. */
	if (mmap->object->identity.kind == OBJECT_KERNEL && !mmap->start && !mmap->size)
		mapping.end = UINT64_MAX;
	if (!mode_is_kernel(record_mode(record)) &&
	    object_path_is_anonymous(mmap->object->identity.path))
		see_through_copy(mmap->owner->leader, mmap, &mapping);
	if (is_needed(model, record,
		      mode_is_kernel(record_mode(record)) ? NEED_MACHINE_DETAILS :
							    NEED_USER_SPACES))
		space_map(space, &mapping);
	if (mapping.executable && mmap->object->identity.kind == OBJECT_FILE)
		note_code_file(mmap->owner->leader, mmap);
	restamp(model, space);
	if (mapping.executable && mmap->owner) {
		mmap->object->last_process = mmap->owner->leader->id;
		mmap->object->last_address = mmap->start;
	}
	if (object_is_jitdump(mmap->object)) {
		struct thread *leader = mmap->owner->leader;

		free(leader->jitdump);
		leader->jitdump = xstrdup(mmap->object->name);
		leader->jitdump_time = record->time;
	}
}

static void apply_perf(const struct record *record)
{
	if (record->perf.kind != PERF_RECORD_TIME_CONV)
		return;
	bytes_free(record->machine->time_conv);
	record->machine->time_conv = bytes_clone(record->perf.body);
}

static void apply_ksymbol(struct model *model, const struct record *record)
{
	const struct record_ksymbol *symbol = &record->ksymbol;
	struct space *space = &record->machine->kernel;
	uint64_t end = saturating_end(symbol->address, symbol->size);

	if (symbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) {
		space_unmap(space, symbol->address, end);
	} else {
		struct object_identity identity = {
			.machine = record->machine,
			.kind = OBJECT_KSYMBOL,
			.path = symbol->name,
			.base = symbol->address,
		};

		space_map(space, &(struct mapping){ .start = symbol->address,
						    .end = end,
						    .object = model_intern_object(model, &identity),
						    .executable = true });
	}
	restamp(model, space);
}

static void apply_comm(struct model *model, const struct record *record)
{
	struct thread *thread = record->comm.owner;

	threads_set_comm(&model->threads, thread, record->comm.name);
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		/* Another thread's exec revives a leader that has exited. */
		thread->exit_number = 0;
		thread->leader->exe_address = 0;
		space_exec(thread_space(thread));
		restamp(model, thread_space(thread));
	}
}

static void apply_fork(struct model *model, const struct record *record)
{
	struct thread *child = record->task.child;
	const struct thread *parent = record->task.parent;

	threads_fork(&model->threads, child, parent);
	if (child->pid == parent->pid || child != child->leader)
		return;
	/* perf marks the forks that it makes up for running processes; their mappings follow. */
	if (record->misc & PERF_RECORD_MISC_FORK_EXEC) {
		space_deinit(&child->space);
		child->exe_address = 0;
		return;
	}
	space_copy(&child->space, thread_space(parent));
	child->exe_address = parent->leader->exe_address;
	child->exe_build_id = parent->leader->exe_build_id;
}

static void apply_sample(struct model *model, const struct record *record)
{
	struct space *space = record->thread ? thread_space(record->thread) : NULL;

	if (space && space->before_exec && record_mode(record) == MODE_USER) {
		space_end_exec(space);
		restamp(model, space);
	}
}

static void apply_machine_end(struct model *model, struct machine *machine)
{
	machine->state = MACHINE_ENDED;
	model->ended_machines++;
}

void model_count_problem(struct model *model, const struct record *record, bool is_news)
{
	if (record->type == RECORD_NOTICE)
		notices_count(&model->notices, &record->notice, is_news);
	else if (record_is_loss(record))
		notices_count_lost(&model->notices, record->lost.count, record->lost.samples_only,
				   is_news);
}

void model_apply(struct model *model, const struct record *record)
{
	switch (record->type) {
	case RECORD_SAMPLE: apply_sample(model, record); break;
	case RECORD_MMAP: apply_mmap(model, record); break;
	case RECORD_KSYMBOL: apply_ksymbol(model, record); break;
	case RECORD_COMM: apply_comm(model, record); break;
	case RECORD_FORK: apply_fork(model, record); break;
	case RECORD_EXIT: threads_exit(&model->threads, record->task.child); break;
	case RECORD_MACHINE_END: apply_machine_end(model, record->machine); break;
	case RECORD_PERF: apply_perf(record); break;
	case RECORD_FEATURE:
		if (is_needed(model, record, NEED_MACHINE_DETAILS) ||
		    record->feature.kind == FEATURE_COMMAND_LINE)
			machine_set_feature(record->machine, &record->feature);
		break;
	default: break;
	}
}
