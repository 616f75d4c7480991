/* Knows each process that runs JIT code, and asks the right one for an address. */
#include "lib/jit/jit.h"

#include "lib/jit/process.h"

/* How often the files are looked at again, in the recording's time. */
#define POLL_INTERVAL (NSEC_PER_SEC / 10)

/* Every runtime has a few stubs that it does not list. */
#define UNNAMED_PERCENT_MAX 3

struct process_row {
	uint64_t serial;
	struct jit_process *process;
};

struct jit {
	struct model *model;
	const struct search_paths *paths;
	struct jit_waiter waiter;
	uint32_t epoch;
	TABLE(struct process_row) processes;

	uint64_t unnamed_samples;
	char *incomplete_file; /* the last that lacked an address */
};

struct jit *jit_create(struct model *model, const struct search_paths *paths)
{
	struct jit *jit = xnew(struct jit);

	*jit = (struct jit){ .model = model, .paths = paths };
	return jit;
}

void jit_destroy(struct jit *jit)
{
	if (!jit)
		return;
	for (uint32_t row = 1; row <= jit->processes.count; row++)
		jit_process_destroy(jit->processes.rows[row].process);
	table_deinit(&jit->processes);
	free(jit->incomplete_file);
	free(jit);
}

/* Forgets the processes that the model has forgotten. */
static void sweep(struct jit *jit)
{
	struct threads *threads = &jit->model->threads;
	typeof(jit->processes) old = jit->processes;

	jit->processes.table = (struct table){};
	for (uint32_t row = 1; row <= old.count; row++) {
		struct jit_process *process = old.rows[row].process;
		thread_id id = table_find(&threads->all, &process->key);

		if (!id || threads->all.rows[id].thread->serial != process->serial) {
			jit_process_destroy(process);
			continue;
		}

		uint32_t kept = table_intern(&jit->processes, &process->serial);

		jit->processes.rows[kept].process = process;
	}
	table_deinit(&old);
}

void jit_set_waiter(struct jit *jit, struct jit_waiter waiter)
{
	jit->waiter = waiter;
}

static struct jit_process *intern_process(struct jit *jit, const struct thread *leader)
{
	if (epoch_has_changed(&jit->epoch, jit->model->epoch))
		sweep(jit);

	uint32_t row = table_intern(&jit->processes, &leader->serial);
	struct jit_process **process = &jit->processes.rows[row].process;

	if (!*process)
		*process = jit_process_create(jit->model, jit->paths, leader);
	return *process;
}

void jit_see_mapping(struct jit *jit, const struct record_mmap *mmap)
{
	const struct thread *leader = mmap->owner->leader;

	if (object_is_jitdump(mmap->object)) {
		struct jit_process *process = intern_process(jit, leader);

		jit_home_find(&process->home, mmap->object->name, &process->dump_file);
	} else if (mmap->object->identity.kind == OBJECT_JIT) {
		intern_process(jit, leader);
	}
}

static struct jit_process *get_process(struct jit *jit, const struct thread *leader, uint64_t time)
{
	struct jit_process *process = intern_process(jit, leader);

	if (time >= process->next_poll || (leader->jitdump && !process->dump_name)) {
		jit_process_poll(process, jit->model, leader);
		process->next_poll = time + min(POLL_INTERVAL, JIT_FOR_EVER - time);
	}
	return process;
}

/* The processes that may have compiled the code at an address, and what they say. */
struct question {
	const struct thread *leaders[2];
	uint64_t time, address;

	struct jit_process *asked[2];
	bool is_final;
};

/* A forked process goes on compiling into the memory that it has inherited, so it goes first. */
static struct jit_match ask(struct jit *jit, struct question *question, bool reads_again)
{
	struct jit_match match = { .until = JIT_FOR_EVER };

	for (size_t i = 0; i < ARRAY_SIZE(question->leaders) && question->leaders[i] && !match.code;
	     i++) {
		struct jit_process *process = get_process(jit, question->leaders[i],
							  question->time);
		bool is_final;

		if (reads_again)
			jit_process_poll(process, jit->model, question->leaders[i]);

		struct jit_match own = jit_process_find(process, question->time, question->address,
							&is_final);

		match = (struct jit_match){ own.code, max(match.from, own.from),
					    min(match.until, own.until), own.pid };
		question->asked[i] = process;
		question->is_final = is_final && (!i || own.code || question->is_final);
	}
	return match;
}

static void explain_absence(struct jit *jit, const struct question *question)
{
	const struct jit_process *process = question->asked[question->asked[1] != NULL];
	const struct log_file *file = process->dump_name ? &process->dump_file : &process->map_file;
	const char *name = process->dump_name ?: process->map_name;
	struct notices *notices = &jit->model->notices;

	free(jit->incomplete_file);
	jit->incomplete_file = xstrdup(name);
	if (file->path || (process != question->asked[0] && (question->asked[0]->dump_file.path ||
							     question->asked[0]->map_file.path)))
		return;
	if (file->obstacle)
		notices_raise(notices, NOTICE_MISSING_BINARY, name,
			      "%s; run this as its owner, or make it readable",
			      strerror(file->obstacle));
	else
		notices_raise(notices, NOTICE_MISSING_BINARY, name, "not found; %s",
			      process->dump_name ?
				      "say where it is with --symfs or --buildid-dir" :
				      "have the runtime write a perf map or a jitdump");
}

struct jit_match jit_find(struct jit *jit, const struct object *object, const struct thread *thread,
			  uint64_t time, uint64_t address)
{
	const struct object_identity *identity = &object->identity;
	struct question question = { .time = time, .address = address };
	size_t count = 0;

	if (thread && (identity->kind != OBJECT_JIT || thread->pid != identity->pid))
		question.leaders[count++] = thread->leader;
	if (identity->kind == OBJECT_JIT)
		question.leaders[count++] = model_intern_thread(jit->model, identity->machine,
								identity->pid, identity->pid);

	struct jit_match match = ask(jit, &question, false);

	if (!count || (object->is_covered && !match.code))
		return match;
	/* A running process may have listed the code since its files were last read. */
	if (!match.code && !question.is_final)
		match = ask(jit, &question, true);
	while (!question.is_final && jit->waiter.wait &&
	       jit->waiter.wait(jit->waiter.context, time, !match.code))
		match = ask(jit, &question, true);
	if (!match.code)
		explain_absence(jit, &question);
	return match;
}

static bool lists_code_in(const struct jit_codes *codes, uint64_t start, uint64_t end)
{
	vector_for_each(entry, &codes->entries)
		if (entry->code->size && entry->code->start >= start && entry->code->start < end)
			return true;
	return false;
}

bool jit_lists_code(struct jit *jit, const struct thread *leader, uint64_t start, uint64_t end)
{
	struct jit_process *process = intern_process(jit, leader);

	jit_process_poll(process, jit->model, leader);
	return lists_code_in(&process->dump.codes, start, end) ||
	       lists_code_in(&process->map.codes, start, end);
}

void jit_count_unnamed(struct jit *jit)
{
	jit->unnamed_samples++;
}

void jit_tell_unnamed(struct jit *jit, uint64_t samples)
{
	if (jit->incomplete_file && 100 * jit->unnamed_samples > UNNAMED_PERCENT_MAX * samples)
		notices_raise(
			&jit->model->notices, NOTICE_MISSING_BINARY, jit->incomplete_file,
			"lacks JIT code that is in %.0f%% of the samples; if the runtime still "
			"runs, name the recording again once it has ended",
			100 * (double)jit->unnamed_samples / (double)samples);
}

void jit_for_each_file(const struct jit *jit, jit_file_visitor *visit, void *context)
{
	for (uint32_t row = 1; row <= jit->processes.count; row++) {
		const struct jit_process *process = jit->processes.rows[row].process;

		if (process->dump_file.path)
			visit(context, process->dump_name, process->dump_file.path);
		if (process->map_file.path)
			visit(context, process->map_name, process->map_file.path);
	}
}
