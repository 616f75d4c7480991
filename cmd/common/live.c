/* What every command that traces running programs does alike. */
#include "cmd/common/live.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/duration.h"
#include "lib/base/size.h"
#include "lib/record/process.h"
#include "lib/record/sampling.h"

#define DUMP_SIZE_DEFAULT 8192
#define DUMP_SIZE_MAX 65528
#define GRACE_MILLISECONDS 1000

static volatile sig_atomic_t stop_signal, stop_signals, snapshot_is_due;

struct error *ring_size_parse(const char *text, size_t default_unit, size_t *size)
{
	uint64_t wanted;

	if (!size_parse(text, default_unit, &wanted) || !wanted || wanted > MIB(1024))
		return error_new("'%s' is not a number of pages, or a size such as 16M up to 1G",
				 text);
	*size = (size_t)getpagesize();
	while (*size < wanted)
		*size *= 2;
	return NULL;
}

struct error *option_ring_size(const char *argument, void *target)
{
	return ring_size_parse(argument, (size_t)getpagesize(), target);
}

struct error *option_call_graph(const char *argument, void *target)
{
	struct sampling *sampling = target;
	uint64_t size = DUMP_SIZE_DEFAULT;

	if (!argument || !strcmp(argument, "fp")) {
		sampling->calls = argument || !sampling->calls ? CALLS_FRAME_POINTER :
								 sampling->calls;
		return NULL;
	}
	if (bytes_start_with(bytes_of_string(argument), "dwarf,"))
		TRY(option_count(argument + strlen("dwarf,"), &size));
	else if (strcmp(argument, "dwarf") != 0)
		return error_new("'%s' is not fp, dwarf or dwarf,SIZE", argument);
	if (size > DUMP_SIZE_MAX)
		return error_new("a stack dump can have at most %d bytes", DUMP_SIZE_MAX);
	sampling->calls = CALLS_DWARF;
	sampling->dump_size = (uint32_t)(size + 7) & ~7U;
	return NULL;
}

/* timeout(1) sends its signal twice, so it takes a third to give up on a reader that is stuck. */
static void on_stop(int number)
{
	stop_signal = number;
	if (++stop_signals < 3)
		return;
	output_abandon_all();
	signal(number, SIG_DFL);
	raise(number);
}

static void on_snapshot(int number)
{
	snapshot_is_due = true;
}

/* SIGINT works even behind a shell's &, as in perf. */
static void catch_stop_signals(void)
{
	struct sigaction action = { .sa_handler = on_stop, .sa_flags = SA_RESTART }, before;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &before) && before.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

static struct error *check_options(const struct live_options *options)
{
	if (options->pids.count && (options->system_wide || options->cgroup))
		return error_new("%s and -p exclude each other", options->cgroup ? "-G" : "-a");
	if (options->descendants && (options->system_wide || options->cgroup))
		return error_new("--descendants is for -p: -a and -G have them already");
	if (options->per_thread && (options->system_wide || options->cgroup || options->cpus.count))
		return error_new("--per-thread excludes -a, -G and -C");
	return NULL;
}

static struct error *choose_target(struct live *live, const struct live_options *options)
{
	const struct command_line *line = &live->stage->line;
	bool has_command = line->trailing && line->trailing[0];
	struct target *target = &live->target;

	TRY(check_options(options));
	target->is_system_wide = options->system_wide || options->cgroup ||
				 (options->cpus.count && !options->pids.count && !has_command);
	target->starts_at_exec = !target->is_system_wide && !options->pids.count;
	target->has_descendants = options->descendants && options->pids.count;
	target->is_per_thread = options->per_thread;
	if (target->starts_at_exec && !has_command)
		return error_new("nothing to trace: give -- COMMAND, or -p PID");
	if (!target->starts_at_exec && !process_numbers_are_ours())
		return error_new(
			"/proc is not that of this PID namespace: use unshare --mount-proc");
	if (options->cgroup)
		TRY(target_set_cgroup(target, options->cgroup));
	TRY(target_set_cpus(target, &options->cpus));
	TRY(target_set_processes(target, &options->pids, &live->awaited,
				 &live->stage->model.notices));
	if (!has_command)
		return NULL;

	TRY(child_fork(&live->child, line->trailing, live->stage->output.sink.fd == STDOUT_FILENO));
	if (target->starts_at_exec)
		vector_push(&target->pids, live->child.pid);
	/* Beside -p, a command says for how long. */
	while (live->awaited.count)
		close(vector_pop(&live->awaited));
	vector_push(&live->awaited, process_open(live->child.pid));
	return vector_last(&live->awaited) < 0 ?
		       error_errno("cannot wait for %s", live->child.name) :
		       NULL;
}

static void judge_command(struct live *live)
{
	struct notices *notices = &live->stage->model.notices;
	int status = child_wait(&live->child);

	/* Ctrl-C reaches it too, and is no failure. */
	if (!status || stop_signal)
		return;

	AUTO_FREE char *detail = WIFSIGNALED(status) ?
					 xasprintf("was killed by signal %d (%s)", WTERMSIG(status),
						   strsignal(WTERMSIG(status))) :
					 xasprintf("exited with status %d", WEXITSTATUS(status));
	struct record record = { .type = RECORD_NOTICE,
				 .notice = { .kind = NOTICE_COMMAND_FAILED,
					     .count = 1,
					     .subject = bytes_of_string(live->child.name),
					     .detail = bytes_of_string(detail),
					     .code = (uint64_t)status } };

	notices_count(notices, &record.notice, true);
	stage_write(live->stage, &record);
	live->command_failed = true;
}

static bool target_has_ended(struct live *live)
{
	if (!live->awaited.count)
		return target_cgroup_is_gone(&live->target);
	while (live->awaited.count && process_has_ended(vector_last(&live->awaited), 0))
		close(vector_pop(&live->awaited));
	return !live->awaited.count;
}

static struct error *take_step(struct live *live, enum live_step step)
{
	vector_for_each(hook, &live->hooks)
		TRY(hook->call(live, step, hook->context));
	return NULL;
}

static struct error *run_round(struct live *live)
{
	bool is_last = target_has_ended(live) || stop_signal || duration_now() >= live->deadline;

	TRY(take_step(live, is_last ? LIVE_STEP_STOP : LIVE_STEP_ROUND));
	if (is_last) {
		live->state = LIVE_DRAINING;
		return live_reader_stop(&live->reader);
	}
	if (snapshot_is_due) {
		snapshot_is_due = false;
		live_reader_snapshot(&live->reader);
	}
	if (duration_now() >= live->next_flush) {
		stage_flush(live->stage);
		live->next_flush = duration_now() + live->flush_interval;
	}
	return live_reader_round(&live->reader,
				 live->awaited.count ? vector_last(&live->awaited) : -1);
}

static struct error *start(struct live *live)
{
	TRY(live_reader_start(&live->reader));
	TRY(take_step(live, LIVE_STEP_START));
	gaps_start(&live->gaps, &live->recorder, live->child.path);
	live->state = LIVE_RUNNING;
	if (!live->options->duration ||
	    __builtin_add_overflow(duration_now(), live->options->duration, &live->deadline))
		live->deadline = UINT64_MAX;
	return live->child.pid ? child_release(&live->child) : NULL;
}

static bool is_hidden(const struct live *live, const struct record *record)
{
	return unlikely(live->options->hidden.count) &&
	       (record->type == RECORD_SAMPLE || record->type == RECORD_SWITCH) && record->thread &&
	       number_list_has(&live->options->hidden, record->thread->pid);
}

/* Makes more records ready, or ends the recording. False once it has ended. */
static bool advance(struct live *live)
{
	switch (live->state) {
	case LIVE_READY: return stage_check(live->stage, start(live));
	case LIVE_RUNNING: return stage_check(live->stage, run_round(live));
	case LIVE_DRAINING:
		live_reader_settle_losses(&live->reader);
		gaps_finish(&live->gaps, live->stage->samples_read || live->recorder.aux_spec);
		live->state = LIVE_DONE;
		return true;
	default: return false;
	}
}

static bool next_record(void *context, struct record *record)
{
	struct live *live = context;
	struct model *model = &live->stage->model;

	do {
		if (!stage_check(live->stage, live_reader_next(&live->reader, record)) ||
		    (unlikely(record->type == RECORD_END) && !advance(live)))
			return false;
	} while (record->type == RECORD_END || is_hidden(live, record));
	model_apply(model, record);
	if (unlikely(record->type != RECORD_SAMPLE)) {
		model_count_problem(model, record, true);
		gaps_see(&live->gaps, record);
	}
	return true;
}

void live_init(struct live *live, struct stage *stage, const struct live_options *options)
{
	struct rlimit files;

	*live = (struct live){ .stage = stage, .options = options };

	struct error *error = choose_target(live, options);

	if (error)
		die(error);
	/* These come after the fork, so that the command does not inherit them. */
	catch_stop_signals();
	if (options->recorder.takes_snapshots)
		sigaction(SIGUSR2,
			  &(struct sigaction){ .sa_handler = on_snapshot, .sa_flags = SA_RESTART },
			  NULL);
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	recorder_init(&live->recorder, &live->target, options->recorder, &stage->model.notices);
	live_reader_init(&live->reader, &stage->model, &live->recorder,
			 buffer_view(&stage->line.history));
	labels_set_all(&live->reader.session.machine->labels, &options->labels);
	stage->source = (struct record_source){ .next = next_record, .context = live };
}

void live_add_hook(struct live *live, live_hook *call, void *context)
{
	vector_push(&live->hooks, (struct live_hook_row){ call, context });
}

/* After Ctrl-C, which it has had too, it gets a moment to end in its own way. */
static void end_command(struct live *live)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	if (!live->child.is_held && live->awaited.count &&
	    !process_has_ended(vector_last(&live->awaited),
			       stop_signal == SIGINT ? GRACE_MILLISECONDS : 0))
		kill(live->child.pid, SIGTERM);
	child_wait(&live->child);
}

enum exit_status live_finish(struct live *live)
{
	struct stage *stage = live->stage;

	if (live->child.pid && !live->awaited.count && stage_is_well(stage))
		judge_command(live);

	/* A recording cannot be made again, so a "no" must not cost its end record or its file. */
	bool is_no = live->command_failed ||
		     (stage->line.strict && notices_are_serious(&stage->model.notices));

	stage->line.strict = false;
	gaps_deinit(&live->gaps);
	live_reader_deinit(&live->reader);
	recorder_deinit(&live->recorder);

	enum exit_status status = stage_finish(stage);

	if (live->child.pid)
		end_command(live);
	vector_for_each(fd, &live->awaited)
		close(*fd);
	number_list_deinit(&live->awaited);
	vector_deinit(&live->hooks);
	target_deinit(&live->target);
	return status == EXIT_DONE && is_no ? EXIT_NO : status;
}
