/* Turns the model's state back into the records that would build it. */
#include "cmd/series/recap.h"

#include <sys/mman.h>

#include "formats/perf/layout.h"

void recap_deinit(struct recap *recap)
{
	strings_deinit(&recap->commands);
	memo_deinit(&recap->announced);
	memo_deinit(&recap->subjects);
	table_deinit(&recap->told);
}

/* True the first time in a file. */
static bool is_news(struct recap *recap, uint64_t key)
{
	uint32_t known = recap->told.count;

	return table_intern(&recap->told, &key) > known;
}

/* ---- Notices ---- */

/* The others tell of something that happened once, in the file that has them. */
static bool still_holds(uint32_t kind)
{
	return kind != NOTICE_LOST_EVENTS && kind != NOTICE_DECODE_ERROR &&
	       kind != NOTICE_SALVAGED && kind != NOTICE_COMMAND_FAILED;
}

static bool names_object(const struct model *model, const char *name)
{
	vector_for_each(object, &model->tables.objects)
		if (*object && !strcmp((*object)->name, name))
			return true;
	return false;
}

/* This cannot wait for the next file, by when a reset may have freed the object. */
static void sort_new_notices(struct recap *recap)
{
	const struct notices *notices = &recap->model->notices;

	while (recap->notices_seen < notices->totals.count) {
		string_id text = notices->totals.rows[++recap->notices_seen].key.subject;
		struct recap_subject *subject = memo_at(&recap->subjects, 0, text);

		if (!subject->is_known)
			*subject = (struct recap_subject){
				true,
				names_object(recap->model, strings_text(&notices->text, text)),
				recap->file
			};
	}
}

static void tell_notices(struct recap *recap, string_id text)
{
	const struct notices *notices = &recap->model->notices;
	struct recap_subject *subject = memo_at(&recap->subjects, 0, text);

	if (!subject->is_known || subject->told_in == recap->file)
		return;
	subject->told_in = recap->file;
	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		const struct notice_total *total = &notices->totals.rows[row];

		if (total->key.subject == text && still_holds(total->key.kind))
			stream_write(
				recap->writer,
				&(struct record){
					.type = RECORD_NOTICE,
					.notice = { total->key.kind, 1,
						    strings_get(&notices->text, text),
						    strings_get(&notices->text, total->detail) } });
	}
}

static void tell_notices_of(struct recap *recap, const struct object *object)
{
	string_id text = strings_find(&recap->model->notices.text, bytes_of_string(object->name));

	if (text)
		tell_notices(recap, text);
}

/* ---- Address spaces ---- */

static void tell_mapping(struct recap *recap, struct thread *owner, enum cpu_mode mode,
			 const struct mapping *mapping)
{
	const struct object_identity *identity = &mapping->object->identity;
	struct record record = { .type = RECORD_MMAP, .machine = owner->machine, .misc = mode };

	if (identity->kind == OBJECT_KSYMBOL) {
		record.type = RECORD_KSYMBOL;
		record.ksymbol = (struct record_ksymbol){ mapping->start,
							  mapping->end - mapping->start,
							  .name = identity->path };
	} else {
		record.misc |= mapping->executable ? 0 : PERF_RECORD_MISC_MMAP_DATA;
		record.mmap = (struct record_mmap){
			.owner = owner,
			.object = mapping->object,
			.start = mapping->start,
			.size = mapping->end - mapping->start,
			.offset = identity->kind == OBJECT_FILE	  ? mapping->offset :
				  identity->kind == OBJECT_KERNEL ? identity->base :
								    0,
			.prot = PROT_READ | (mapping->executable ? PROT_EXEC : 0),
			.flags = mapping->object->is_mapped_shared ? MAP_SHARED : MAP_PRIVATE,
			.is_mmap2 = true,
		};
	}
	stream_write(recap->writer, &record);
	tell_notices_of(recap, mapping->object);
}

/* The kernel is one mapping, which its modules have cut into pieces. */
static void tell_kernel(struct recap *recap, struct machine *machine)
{
	struct thread *owner = model_intern_thread(recap->model, machine, -1, 0);
	enum cpu_mode mode = machine->host ? MODE_GUEST_KERNEL : MODE_KERNEL;
	struct mapping kernel = {};

	space_for_each(mapping, &machine->kernel) {
		if (!kernel.object && mapping->object->identity.kind == OBJECT_KERNEL)
			kernel = *mapping;
		if (mapping->object == kernel.object)
			kernel.end = mapping->end;
	}
	if (kernel.object)
		tell_mapping(recap, owner, mode, &kernel);
	space_for_each(mapping, &machine->kernel)
		if (mapping->object != kernel.object)
			tell_mapping(recap, owner, mode, mapping);
}

/* A reader takes the first file of code for the process's program. */
static void tell_space(struct recap *recap, struct thread *leader)
{
	enum cpu_mode mode = leader->machine->host ? MODE_GUEST_USER : MODE_USER;
	const struct mapping *program = space_find(&leader->space, leader->exe_address);

	if (program)
		tell_mapping(recap, leader, mode, program);
	space_for_each(mapping, &leader->space)
		if (mapping != program)
			tell_mapping(recap, leader, mode, mapping);
}

/* ---- Machines and threads ---- */

static void tell_machine(struct recap *recap, struct machine *machine)
{
	struct record record = { .type = RECORD_MACHINE, .machine = machine };

	if (!machine || !is_news(recap, ~(uint64_t)machine->id))
		return;
	tell_machine(recap, machine->host);
	stream_write(recap->writer, &record);
	record.type = RECORD_FEATURE;
	vector_for_each(feature, &machine->features) {
		record.feature = *feature;
		if (feature->kind != PERF_FEATURE_SAMPLE_TIME) /* which is that of all files */
			stream_write(recap->writer, &record);
	}
	vector_for_each(event, &recap->model->events)
		if ((*event)->machine == machine && *memo_at(&recap->announced, 0, (*event)->id))
			stream_write(recap->writer, &(struct record){ .type = RECORD_EVENT,
								      .machine = machine,
								      .event = *event });
	if (machine->time_conv.size)
		stream_write(recap->writer, &(struct record){ .type = RECORD_PERF,
							      .machine = machine,
							      .perf = { PERF_TOOL_TIME_CONV,
									machine->time_conv } });
	tell_kernel(recap, machine);
}

static void tell_thread(struct recap *recap, struct thread *thread)
{
	if (!thread || likely(thread->serial == recap->last_told))
		return;
	if (is_news(recap, thread->serial)) {
		tell_machine(recap, thread->machine);
		if (thread->has_comm)
			stream_write(recap->writer,
				     &(struct record){
					     .type = RECORD_COMM,
					     .machine = thread->machine,
					     .comm = { thread, bytes_of_string(thread->comm) } });
		if (thread->leader == thread)
			tell_space(recap, thread);
		else
			tell_thread(recap, thread->leader);
	}
	recap->last_told = thread->serial;
}

void recap_begin(struct recap *recap, struct stream_writer *writer)
{
	const struct notices *notices = &recap->model->notices;

	sort_new_notices(recap);
	recap->writer = writer;
	recap->file++;
	recap->last_told = 0;
	table_deinit(&recap->told);
	vector_for_each(arguments, &recap->commands.all)
		stream_write(writer,
			     &(struct record){ .type = RECORD_COMMAND, .command = { *arguments } });
	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		string_id text = notices->totals.rows[row].key.subject;

		if (!memo_at(&recap->subjects, 0, text)->is_object)
			tell_notices(recap, text);
	}
}

static void prepare_later_file(struct recap *recap, const struct record *record)
{
	/* These two records say all that there is to say of what they bring in. */
	if (record->type == RECORD_MACHINE)
		is_news(recap, ~(uint64_t)record->machine->id);
	else if (record->type == RECORD_FORK && record->task.child != record->task.parent)
		is_news(recap, record->task.child->serial);

	if (record->thread)
		tell_thread(recap, record->thread);
	else
		tell_machine(recap, record->machine);
	if (likely(record->type == RECORD_SAMPLE))
		return;
	for (const struct record_member *member = record_members(record->type); member->kind;
	     member++)
		if (member->kind == MEMBER_THREAD)
			tell_thread(recap, record_member_at(record, member, struct thread *));
	if (record->type == RECORD_MMAP)
		tell_notices_of(recap, record->mmap.object);
}

void recap_prepare(struct recap *recap, const struct record *record)
{
	sort_new_notices(recap);
	if (recap->writer)
		prepare_later_file(recap, record);
	if (unlikely(record->type == RECORD_COMMAND))
		strings_intern(&recap->commands, record->command.arguments);
	else if (unlikely(record->type == RECORD_EVENT))
		*memo_at(&recap->announced, 0, record->event->id) = true;
}
